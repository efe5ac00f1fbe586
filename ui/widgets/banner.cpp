#include "ui/widgets/banner.h"

#include "app/support/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QGridLayout>

namespace tintype {

Banner::Banner(QWidget* parent)
    : QFrame(parent), message_(make_label(this, {}, "heading")), detail_(make_label(this)),
      button_(make_button(this, {})) {
    setObjectName("banner");
    message_->setObjectName("bannerMessage");
    button_->setObjectName("remedy");
    for (QLabel* label : {message_, detail_}) {
        label->setWordWrap(true);
        label->setMinimumWidth(1); // A long path must not widen the window.
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    auto* dismiss = new QAction(named_icon("close"), tr("Dismiss"), this);
    QToolButton* dismissButton = make_tool_button(this, dismiss);
    dismissButton->setIconSize({14, 14});

    auto* text = new QVBoxLayout;
    text->addWidget(message_);
    text->addWidget(detail_);
    text->addWidget(button_, 0, Qt::AlignLeft);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 10, 8, 10);
    layout->addLayout(text, 1);
    layout->addWidget(dismissButton, 0, Qt::AlignTop);

    connect(dismiss, &QAction::triggered, this, &QWidget::hide);
    connect(button_, &QPushButton::clicked, this, [this] {
        const std::function apply = apply_; // It may put up another banner.
        apply();
    });
    hide();
}

void Banner::showError(const Error& error, Remedy remedy) {
    present("warning", to_qt(error.what()), to_qt(error.fix()), std::move(remedy));
}

void Banner::showNote(const QString& text, const QString& detail) {
    present("", text, detail, {});
}

void Banner::present(const char* role, const QString& text, const QString& detail, Remedy remedy) {
    set_role(this, role);
    message_->setText(text);
    detail_->setText(detail);
    detail_->setVisible(!detail.isEmpty());
    button_->setText(remedy.label);
    button_->setVisible(bool(remedy.apply));
    apply_ = std::move(remedy.apply);
    show();
}

} // namespace tintype
