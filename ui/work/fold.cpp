#include "ui/work/fold.h"

#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace tintype {

Fold::Fold(const char* name, QWidget* parent)
    : QWidget(parent), toggle_(make_button(this, {}, "fold")), body_(new QWidget(this)), rows_(new QVBoxLayout(body_)),
      header_(new QHBoxLayout) {
    toggle_->setObjectName(name);
    toggle_->setCheckable(true);
    toggle_->setIconSize({13, 13});
    rows_->setContentsMargins({});
    rows_->setSpacing(6);
    header_->addWidget(toggle_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(header_);
    layout->addWidget(body_);

    const auto follow = [this](bool open) {
        body_->setVisible(open);
        toggle_->setIcon(named_icon(open ? "down" : "right"));
    };
    follow(false);
    connect(toggle_, &QPushButton::toggled, this, follow);
    connect(toggle_, &QPushButton::clicked, this, [this] { emit revealed(this); });
}

QPushButton* Fold::addChip(const char* name, const QString& text, const QString& accessibleName) {
    QPushButton* chip = make_button(this, text, "chip");
    chip->setObjectName(name);
    chip->setAccessibleName(accessibleName);
    setTabOrder(toggle_, chip);
    header_->addWidget(chip);
    return chip;
}

} // namespace tintype
