#pragma once

#include "app/pictures/record.h"
#include "app/support/background.h"
#include "ui/create/picture_view.h"

namespace tintype {

/// A view that can show, left of a line that the user drags, what its picture was made from.
class WipeView : public PictureView {
    Q_OBJECT

public:
    explicit WipeView(QWidget* parent);

    /// Switches that on. It is there only for a picture whose origin was kept.
    QAction* const compare;

    /// Of the image that was just set.
    void setRecord(const PictureRecord& record);
    bool showsBefore() const { return !before_.isNull(); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void loadBefore();
    void wipeTo(double share);

    PictureRecord record_;
    QImage before_;
    double share_ = 0.5; ///< Of this widget's width.
    bool wiping_ = false;
    int latest_ = 0;
    Background background_;
};

} // namespace tintype
