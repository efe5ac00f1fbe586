#include "ui/widgets/browser_layout.h"

#include <QBoxLayout>
#include <QGridLayout>

namespace tintype {

void BrowserLayout::apply_to(QWidget* page) const {
    QWidget* header = filters->parentWidget();
    header->setObjectName("browserHeader");
    places->setPopupMode(QToolButton::InstantPopup);
    places->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    auto* top = new QHBoxLayout(header);
    top->setContentsMargins(14, 10, 10, 10);
    top->addWidget(filters, 1);
    top->addWidget(places);

    QWidget* middle = stage->parentWidget();
    middle->setObjectName("browserStage");
    auto* column = new QVBoxLayout(middle);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (QWidget* notice : notices)
        column->addWidget(notice);
    column->addWidget(stage, 1);
    column->addWidget(footer);

    auto* layout = new QGridLayout(page);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(header, 0, 0, 1, 2);
    layout->addWidget(middle, 1, 0);
    layout->addWidget(details, 1, 1);
    layout->setRowStretch(1, 1);
    layout->setColumnStretch(0, 1);
    page->setFocusProxy(filters);
}

} // namespace tintype
