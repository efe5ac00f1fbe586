#include "ui/create/advanced_fold.h"

#include "app/support/numbers.h"
#include "app/support/text.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QGridLayout>

namespace tintype {

AdvancedFold::AdvancedFold(QWidget* parent)
    : QWidget(parent), toggle_(make_button(this, {}, "fold")), body_(new QWidget(this)),
      width_(make_spin_box(body_, "width", Settings::min_side, Settings::max_side)),
      height_(make_spin_box(body_, "height", Settings::min_side, Settings::max_side)),
      steps_(make_spin_box(body_, "steps", 1, Settings::max_steps)),
      guidance_(make_decimal_box(body_, "guidance", 0, Settings::max_cfg)), sampler_(make_combo(body_, "sampler")),
      schedule_(make_combo(body_, "schedule")), seed_(new QLineEdit(body_)),
      clipSkip_(make_spin_box(body_, "clipSkip", 1, Settings::max_clip_skip)),
      rounding_(make_label(body_, {}, "warning")) {
    toggle_->setObjectName("advanced");
    toggle_->setCheckable(true);
    toggle_->setIconSize({13, 13});
    width_->setSingleStep(Settings::size_multiple);
    height_->setSingleStep(Settings::size_multiple);
    guidance_->setSingleStep(0.5);
    guidance_->setToolTip(tr("How closely to follow the prompt. 1 turns guidance off, and the negative prompt too."));
    for (const Sampler& sampler : samplers())
        sampler_->addItem(to_qt(sampler.label), to_qt(sampler.name));
    for (const Schedule& schedule : schedules())
        schedule_->addItem(to_qt(schedule.label), to_qt(schedule.name));
    seed_->setObjectName("seed");
    seed_->setPlaceholderText(tr("Random"));
    seed_->setClearButtonEnabled(true);
    rounding_->setObjectName("rounding");
    rounding_->setWordWrap(true);

    auto* grid = new QGridLayout(body_);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(10);
    const std::pair<QString, QWidget*> fields[] = {
        {tr("Width"), width_},     {tr("Height"), height_},     {tr("Steps"), steps_}, {tr("Guidance"), guidance_},
        {tr("Sampler"), sampler_}, {tr("Schedule"), schedule_}, {tr("Seed"), seed_},   {tr("Clip skip"), clipSkip_}};
    for (int i = 0; const auto& [title, field] : fields) {
        field->setAccessibleName(title);
        field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        const int row = i / 2 * 3; // A title, a field, and room for a warning.
        grid->addWidget(make_label(body_, title, "hint"), row, i % 2);
        grid->addWidget(field, row + 1, i % 2);
        grid->setColumnStretch(i++ % 2, 1);
    }
    grid->addWidget(rounding_, 2, 0, 1, 2);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(toggle_);
    layout->addWidget(body_);

    connect(toggle_, &QPushButton::toggled, this, &AdvancedFold::refresh);
    connect(toggle_, &QPushButton::clicked, this, &AdvancedFold::foldClicked);
    for (const QSpinBox* box : {width_, height_, steps_})
        connect(box, &QSpinBox::valueChanged, this, &AdvancedFold::changed);
    connect(guidance_, &QDoubleSpinBox::valueChanged, this, &AdvancedFold::changed);
    connect(sampler_, &QComboBox::currentIndexChanged, this, &AdvancedFold::changed);
    connect(seed_, &QLineEdit::textChanged, this, &AdvancedFold::changed);
    connect(this, &AdvancedFold::changed, this, &AdvancedFold::refresh);
    refresh();
}

Settings AdvancedFold::settings() const {
    const QSize size = nearest_size({width_->value(), height_->value()});
    return {.steps = steps_->value(),
            .cfg = guidance_->value(),
            .sampler = sampler_->currentData().toString().toStdString(),
            .schedule = schedule_->currentData().toString().toStdString(),
            .width = size.width(),
            .height = size.height(),
            .clip_skip = clipSkip_->value()};
}

void AdvancedFold::setSettings(const Settings& settings) {
    setSize({settings.width, settings.height});
    steps_->setValue(settings.steps);
    // As many decimals as the value has, so that a picture's settings come back exactly.
    guidance_->setDecimals(std::max(2, int(decimal_text(settings.cfg).section('.', 1).size())));
    guidance_->setValue(settings.cfg);
    sampler_->setCurrentIndex(std::max(0, sampler_->findData(to_qt(settings.sampler))));
    schedule_->setCurrentIndex(std::max(0, schedule_->findData(to_qt(settings.schedule))));
    clipSkip_->setValue(settings.clip_skip);
}

void AdvancedFold::setSize(QSize size) {
    width_->setValue(size.width());
    height_->setValue(size.height());
}

std::optional<std::uint64_t> AdvancedFold::seed() const {
    if (seed_->text().trimmed().isEmpty())
        return {};
    return parse_seed(tr("The seed").toStdString(), seed_->text());
}

void AdvancedFold::setSeed(std::uint64_t seed) {
    seed_->setText(QString::number(seed));
}

void AdvancedFold::refresh() {
    const bool open = toggle_->isChecked();
    body_->setVisible(open);
    toggle_->setIcon(named_icon(open ? "down" : "right"));
    // A forgotten seed would draw the same picture again and again.
    toggle_->setText(open || seed_->text().isEmpty() ? tr("Advanced") : tr("Advanced (fixed seed)"));

    const QSize typed(width_->value(), height_->value());
    const QSize drawn = nearest_size(typed);
    rounding_->setVisible(drawn != typed);
    rounding_->setText(tr("Sides are multiples of %1, so the picture will be %2 × %3.")
                           .arg(Settings::size_multiple)
                           .arg(drawn.width())
                           .arg(drawn.height()));
}

} // namespace tintype
