#include "ui/create/shape_buttons.h"

#include "app/support/numbers.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>

#include <cmath>

namespace tintype {
namespace {

constexpr QSize shapes[] = {{1, 1}, {3, 4}, {4, 3}, {9, 16}, {16, 9}};

} // namespace

ShapeButtons::ShapeButtons(QWidget* parent) : QWidget(parent) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    buttons_.setExclusive(false); // A size typed by hand matches none.
    for (int id = 0; const QSize shape : shapes) {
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
    return nearest_size(shapes[shape] * (side_ / std::sqrt(shapes[shape].width() * shapes[shape].height())));
}

} // namespace tintype
