#pragma once

#include "app/studio/work.h"

#include <QWidget>

namespace tintype {

/// A button for each kind of work on a picture.
class WorkBar : public QWidget {
    Q_OBJECT

public:
    WorkBar(int columns, QWidget* parent);

    /// Of several pictures, only enlarging is offered.
    void offerFor(std::size_t pictures);

signals:
    void chosen(tintype::Work work);

private:
    std::vector<std::pair<Work, QWidget*>> buttons_;
};

} // namespace tintype
