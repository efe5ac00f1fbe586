#include "ui/widgets/chips.h"

#include "ui/widgets/controls.h"

namespace tintype {

void Chips::setTexts(const QStringList& texts) {
    qDeleteAll(findChildren<QPushButton*>());
    for (const QString& text : texts) {
        QPushButton* chip = make_button(this, text, "chip");
        connect(chip, &QPushButton::clicked, this, [this, text] { emit picked(text); });
        chip->show();
    }
    setVisible(!texts.isEmpty());
    arrange();
}

void Chips::resizeEvent(QResizeEvent*) {
    arrange();
}

void Chips::arrange() {
    constexpr int gap = 5;
    QRect last(-gap, 0, 0, 0);
    for (QPushButton* chip : findChildren<QPushButton*>()) {
        const QSize size = chip->sizeHint().boundedTo({width(), QWIDGETSIZE_MAX});
        const int left = last.x() + last.width() + gap;
        last = {left + size.width() <= width() ? QPoint(left, last.y()) : QPoint(0, last.bottom() + 1 + gap), size};
        chip->setGeometry(last);
    }
    setFixedHeight(last.bottom() + 1);
}

} // namespace tintype
