#pragma once

#include <QButtonGroup>
#include <QWidget>

namespace tintype {

/// Common shapes, each with about as many pixels as the model's square.
class ShapeButtons : public QWidget {
    Q_OBJECT

public:
    explicit ShapeButtons(QWidget* parent);

    void setModelSide(int side, int multiple) {
        side_ = side;
        multiple_ = multiple;
    }
    /// Marks the shape that has this size, if one does.
    void showSize(QSize size);

signals:
    void picked(QSize size);

private:
    QSize sizeOf(int shape) const;

    QButtonGroup buttons_;
    int side_ = 512;
    int multiple_ = 8;
};

} // namespace tintype
