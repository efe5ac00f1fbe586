#include "ui/create/shape_buttons.h"

#include "app/studio/shapes.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>

namespace tintype {

ShapeButtons::ShapeButtons(QWidget* parent) : QWidget(parent) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    buttons_.setExclusive(false); // A size typed by hand matches none.
    for (int id = 0; const QSize shape : common_shapes) {
        QPushButton* button = make_button(this, QString("%1:%2").arg(shape.width()).arg(shape.height()), "segment");
        button->setObjectName(button->text());
        button->setCheckable(true);
        buttons_.addButton(button, id++);
        layout->addWidget(button, 1);
    }
    connect(&buttons_, &QButtonGroup::idClicked, this, [this](int shape) {
        showSize(sizeOf(shape));
        emit picked(sizeOf(shape));
    });
}

void ShapeButtons::showSize(QSize size) {
    for (QAbstractButton* button : buttons_.buttons())
        button->setChecked(sizeOf(buttons_.id(button)) == size);
}

QSize ShapeButtons::sizeOf(int shape) const {
    return size_of_shape(common_shapes.at(shape), side_, multiple_);
}

} // namespace tintype
