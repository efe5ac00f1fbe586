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
    QList<int> filled; // The width taken in each row.
    int rowHeight = 0;
    for (QPushButton* chip : findChildren<QPushButton*>()) {
        const QSize size = chip->sizeHint().boundedTo({width(), QWIDGETSIZE_MAX});
        int row = 0;
        while (row < filled.size() && filled[row] + size.width() > width())
            ++row;
        if (row == filled.size())
            filled << 0;
        rowHeight = size.height() + gap;
        chip->setGeometry({{filled[row], row * rowHeight}, size});
        filled[row] += size.width() + gap;
    }
    setFixedHeight(std::max(0, int(filled.size()) * rowHeight - gap));
}

} // namespace tintype
