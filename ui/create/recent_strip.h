#pragma once

#include "app/gallery/recent_pictures.h"

#include <QListView>

namespace tintype {

/// One row of thumbnails. It hides while there are none.
class RecentStrip : public QListView {
    Q_OBJECT

public:
    RecentStrip(RecentPictures& pictures, QWidget* parent);

    /// Marks a row, or with -1 none, without emitting picked().
    void mark(int row);

signals:
    void picked(int row);

private:
    bool marking_ = false;
};

} // namespace tintype
