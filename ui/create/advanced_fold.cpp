#include "ui/create/advanced_fold.h"

#include "app/batch/tiny_autoencoders.h"
#include "app/support/numbers.h"
#include "app/support/text.h"
#include "render/sampling/noise_rules.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"
#include "render/text/weighting.h"
#include "render/weights/fittings.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QAbstractItemView>
#include <QGridLayout>

namespace tintype {
namespace {

QComboBox* make_table_combo(QWidget* parent, const char* name, const auto& rows) {
    QComboBox* combo = make_combo(parent, name);
    for (const auto& row : rows)
        combo->addItem(to_qt(row.label), to_qt(row.name));
    combo->view()->setMinimumWidth(combo->view()->sizeHintForColumn(0) + 24);
    return combo;
}

std::string chosen_name(const QComboBox* combo) {
    return combo->currentData().toString().toStdString();
}

void choose_name(QComboBox* combo, const std::string& name) {
    combo->setCurrentIndex(std::max(0, combo->findData(to_qt(name))));
}

} // namespace

AdvancedFold::AdvancedFold(QWidget* parent)
    : QWidget(parent), toggle_(make_button(this, {}, "fold")), reset_(make_button(this, tr("Reset"), "chip")),
      body_(new QWidget(this)), width_(make_spin_box(body_, "width", Settings::min_side, Settings::max_side)),
      height_(make_spin_box(body_, "height", Settings::min_side, Settings::max_side)),
      steps_(make_spin_box(body_, "steps", 1, Settings::max_steps)),
      guidance_(make_decimal_box(body_, "guidance", 0, Settings::max_cfg)),
      sampler_(make_table_combo(body_, "sampler", samplers())),
      schedule_(make_table_combo(body_, "schedule", schedules())),
      clipSkip_(make_spin_box(body_, "clipSkip", 1, Settings::max_clip_skip)),
      rescale_(make_decimal_box(body_, "rescale", 0, 1)), variation_(make_decimal_box(body_, "variation", 0, 1)),
      variationSeed_(new QLineEdit(body_)), weighting_(make_table_combo(body_, "weighting", named_weightings)),
      noise_(make_table_combo(body_, "noise", noises())), vae_(make_combo(body_, "vae")),
      prediction_(make_table_combo(body_, "prediction", predictions())),
      faster_(new QCheckBox(tr("Faster, and a little different"), body_)),
      rounding_(make_paragraph(body_, {}, "warning")), unseen_(make_paragraph(body_, {}, "hint")) {
    toggle_->setObjectName("advanced");
    toggle_->setCheckable(true);
    toggle_->setIconSize({13, 13});
    reset_->setObjectName("resetAdvanced");
    reset_->setToolTip(tr("Go back to the model's own settings."));
    variationSeed_->setObjectName("variationSeed");
    variationSeed_->setPlaceholderText(tr("Random"));
    faster_->setObjectName("faster");
    faster_->setToolTip(tr("Takes shortcuts that change fine detail. Good for drafts; the picture remembers it."));
    rounding_->setObjectName("rounding");
    for (QComboBox* combo : {vae_, prediction_})
        combo->insertItem(0, tr("The model's"), QString());
    for (QSpinBox* box : {width_, height_})
        box->setSingleStep(Settings::size_multiple);
    guidance_->setSingleStep(0.5);
    rescale_->setSingleStep(0.05);
    variation_->setSingleStep(0.05);
    layOut();

    connect(toggle_, &QPushButton::toggled, this, &AdvancedFold::changed);
    connect(toggle_, &QPushButton::clicked, this, &AdvancedFold::foldClicked);
    connect(reset_, &QPushButton::clicked, this, &AdvancedFold::reset);
    for (const QSpinBox* box : {width_, height_, steps_, clipSkip_})
        connect(box, &QSpinBox::valueChanged, this, &AdvancedFold::changed);
    for (const QDoubleSpinBox* box : {guidance_, rescale_, variation_})
        connect(box, &QDoubleSpinBox::valueChanged, this, &AdvancedFold::changed);
    for (const QComboBox* combo : {sampler_, schedule_, weighting_, noise_, vae_, prediction_})
        connect(combo, &QComboBox::currentIndexChanged, this, &AdvancedFold::changed);
    connect(faster_, &QCheckBox::toggled, this, &AdvancedFold::changed);
    connect(variationSeed_, &QLineEdit::textChanged, this, &AdvancedFold::changed);
    connect(this, &AdvancedFold::changed, this, &AdvancedFold::refresh);
    setSettings(defaults_);
}

void AdvancedFold::layOut() {
    struct Field {
        QWidget* widget;
        QString title, tip;
    };
    const Field fields[] = {
        {width_, tr("Width")},
        {height_, tr("Height")},
        {steps_, tr("Steps"), tr("More steps take longer, and add little beyond 30.")},
        {guidance_, tr("Guidance"),
         tr("How closely to follow the prompt. 1 turns it off, and the negative prompt too.")},
        {sampler_, tr("Sampler")},
        {schedule_, tr("Schedule")},
        {clipSkip_, tr("Clip skip"), tr("Many anime models ask for 2.")},
        {rescale_, tr("Guidance rescale"), tr("Softens the harsh contrast of high guidance. Try 0.7.")},
        {variation_, tr("Variation"), tr("Above 0, the pictures share the seed, and stray from it this far.")},
        {variationSeed_, tr("Variation seed")},
        {weighting_, tr("Read prompts as"), tr("Whose rules give brackets their meaning.")},
        {noise_, tr("Noise as in"), tr("Choose another app's to make its seeds give its pictures.")},
        {vae_, tr("VAE"), tr("Turns the result into pixels. A fast one is much quicker, and a little less sharp.")},
        {prediction_, tr("Prediction"),
         tr("Choose V-prediction if the model's page says so, and it draws only noise.")}};
    auto* grid = new QGridLayout(body_);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(10);
    grid->setVerticalSpacing(4);
    for (int i = 0; const auto& [field, title, tip] : fields) {
        field->setAccessibleName(title);
        field->setToolTip(tip);
        field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        const int row = i / 2 * 3; // A title, a field, and room for a warning.
        grid->addWidget(make_label(body_, title, "hint"), row, i % 2);
        grid->addWidget(field, row + 1, i % 2);
        grid->setColumnStretch(i++ % 2, 1);
    }
    grid->addWidget(rounding_, 2, 0, 1, 2);
    grid->addWidget(faster_, grid->rowCount(), 0, 1, 2);
    grid->addWidget(unseen_, grid->rowCount(), 0, 1, 2);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(toggle_, 0, 0);
    layout->addWidget(reset_, 0, 1);
    layout->addWidget(body_, 1, 0, 1, 2);
    layout->setColumnStretch(0, 1);
}

Settings AdvancedFold::settings() const {
    const QSize size = nearest_size({width_->value(), height_->value()}, sizeMultiple_);
    return {.steps = steps_->value(),
            .cfg = guidance_->value(),
            .sampler = chosen_name(sampler_),
            .schedule = chosen_name(schedule_),
            .width = size.width(),
            .height = size.height(),
            .clip_skip = clipSkip_->isEnabledTo(body_) ? clipSkip_->value() : 1,
            .guidance_rescale = rescale_->value(),
            .weighting = chosen_name(weighting_),
            .noise = chosen_name(noise_),
            .step_seed_offset = stepSeedOffset_,
            .variation_strength = variation_->value(),
            .parts = {.vae = path_from_qt(vae_->currentData().toString()),
                      .text_encoders = textEncoders_,
                      .prediction = prediction_->isEnabledTo(body_) ? chosen_name(prediction_) : ""},
            .faster = faster_->isChecked()};
}

void AdvancedFold::setSettings(const Settings& settings) {
    setSize({settings.width, settings.height});
    steps_->setValue(settings.steps);
    clipSkip_->setValue(settings.clip_skip);
    set_exactly(guidance_, settings.cfg);
    set_exactly(rescale_, settings.guidance_rescale);
    set_exactly(variation_, settings.variation_strength);
    choose_name(sampler_, settings.sampler);
    choose_name(schedule_, settings.schedule);
    choose_name(weighting_, settings.weighting);
    choose_name(noise_, settings.noise);
    choose_name(prediction_, settings.parts.prediction);
    chooseVae(settings.parts.vae);
    faster_->setChecked(settings.faster);
    stepSeedOffset_ = settings.step_seed_offset;
    textEncoders_ = settings.parts.text_encoders;
    emit changed();
}

void AdvancedFold::fill(FormState& form) const {
    form.batch.settings = settings();
    form.variation_seed = variationSeed_->text();
    form.advanced_open = toggle_->isChecked();
}

void AdvancedFold::setForm(const FormState& form) {
    setSettings(form.batch.settings);
    variationSeed_->setText(form.variation_seed);
    toggle_->setChecked(form.advanced_open);
}

void AdvancedFold::setSize(QSize size) {
    width_->setValue(size.width());
    height_->setValue(size.height());
}

void AdvancedFold::setDefaults(const Settings& defaults) {
    defaults_ = defaults;
    refresh();
}

void AdvancedFold::suit(const ModelInfo& model) {
    sizeMultiple_ = model.size_multiple;
    for (QSpinBox* box : {width_, height_})
        box->setSingleStep(sizeMultiple_);
    for (QWidget* field : QWidgetList{clipSkip_, prediction_})
        field->setEnabled(is_unet_family(model.family));
    rescale_->setEnabled(!model.told_guidance);
}

void AdvancedFold::reset() {
    variationSeed_->clear();
    setSettings(defaults_);
}

void AdvancedFold::offerVaes(const Library& library, const ModelInfo& model) {
    const QSignalBlocker quiet(vae_);
    const std::filesystem::path chosen = settings().parts.vae;
    vae_->clear();
    const LibraryEntry* entry = library.at(model.path);
    const std::filesystem::path usual = entry ? entry->parts.vae : std::filesystem::path();
    vae_->addItem(usual.empty() ? tr("The model's") : tr("The model's: %1").arg(path_to_qt(usual.stem())), QString());
    if (!usual.empty() && std::ranges::count(model.missing, "vae") == 0)
        vae_->addItem(tr("Built in"), to_qt(no_file));
    for (const LibraryEntry* vae : fitting_vaes(library, model)) {
        const QString name = to_qt(vae->info.name);
        vae_->addItem(vae->info.tiny ? tr("%1 (fast)").arg(name) : name, path_to_qt(vae->info.path));
    }
    chooseVae(chosen);
    vae_->view()->setMinimumWidth(vae_->view()->sizeHintForColumn(0) + 24);
}

void AdvancedFold::usePart(const LibraryEntry& entry) {
    if (entry.info.kind == "vae")
        chooseVae(entry.info.path);
    else if (entry.info.kind == "text-encoder")
        textEncoders_ = {entry.info.path};
    else
        return;
    toggle_->setChecked(true);
    emit changed();
    emit foldClicked();
}

void AdvancedFold::chooseVae(const std::filesystem::path& file) {
    if (!file.empty() && vae_->findData(path_to_qt(file)) < 0)
        vae_->addItem(file == no_file ? tr("Built in") : path_to_qt(file.stem()), path_to_qt(file));
    choose_name(vae_, to_utf8(file));
}

void AdvancedFold::refresh() {
    const Settings now = settings();
    const auto differences = [&](auto... members) { return (... + int{now.*members != defaults_.*members}); };
    const int changes =
        differences(&Settings::steps, &Settings::cfg, &Settings::sampler, &Settings::schedule, &Settings::clip_skip,
                    &Settings::guidance_rescale, &Settings::weighting, &Settings::noise, &Settings::step_seed_offset,
                    &Settings::variation_strength, &Settings::faster) +
        int{!now.parts.vae.empty()} + int{!now.parts.prediction.empty()} + int{!textEncoders_.empty()};
    const bool open = toggle_->isChecked();
    body_->setVisible(open);
    toggle_->setIcon(named_icon(open ? "down" : "right"));
    toggle_->setText(changes == 0 ? tr("Advanced") : tr("Advanced (%1 changed)").arg(changes));
    reset_->setVisible(changes > 0);
    variationSeed_->setEnabled(now.variation_strength > 0);
    QStringList unseen;
    if (stepSeedOffset_ != 0)
        unseen << tr("The noise of the steps has a seed offset (ENSD) of %1.").arg(stepSeedOffset_);
    for (const std::filesystem::path& file : textEncoders_)
        unseen << tr("The text encoder %1 takes the place of the model's.").arg(path_to_qt(file.stem()));
    unseen_->setText(unseen.join(' '));
    unseen_->setVisible(!unseen.isEmpty());

    rounding_->setVisible(QSize(now.width, now.height) != QSize(width_->value(), height_->value()));
    rounding_->setText(tr("Sides are multiples of %1, so the picture will be %2 × %3.")
                           .arg(sizeMultiple_)
                           .arg(now.width)
                           .arg(now.height));
}

} // namespace tintype
