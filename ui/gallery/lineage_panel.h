#pragma once

#include "app/gallery/lineage.h"
#include "app/support/background.h"

#include <QWidget>

namespace tintype {

/// What a picture was made from, and what was made from it. Hidden if it has no such relatives.
class LineagePanel : public QWidget {
    Q_OBJECT

public:
    explicit LineagePanel(QWidget* parent);

    /// Empty for none.
    void showFor(const QString& path);

signals:
    void picked(tintype::PictureId id);

private:
    void present(const PictureLineage& lineage);
    void addRelatives(const QString& title, const char* name, const std::vector<PictureLineage::Relative>& relatives);

    QWidget* list_ = nullptr;
    std::atomic<int> latest_ = 0;
    Background background_;
};

} // namespace tintype
