#include "ui/work/hires_fold.h"

#include "ui/widgets/controls.h"

namespace tintype {

HiresFold::HiresFold(ModelLibrary& models, QWidget* parent)
    : Fold("hires", parent), on_(make_check_box(body_, "hiresOn", tr("Enlarge, and draw over that again"))),
      scale_(make_decimal_box(body_, "hiresScale", 1, Hires::max_scale)), upscaler_(make_upscaler_combo(models, body_)),
      strength_(make_share_box(body_, "hiresStrength", Hires().strength)),
      steps_(make_spin_box(body_, "hiresSteps", 0, Settings::max_steps)) {
    scale_->setSingleStep(0.25);
    scale_->setValue(1.5);
    steps_->setSpecialValueText(tr("The same"));
    rows_->addWidget(on_);
    rows_->addLayout(
        titled_row({{scale_, tr("Scale")},
                    {upscaler_, tr("Upscaler"), tr("Latent invents the most, and needs a strength of 0.5 or more.")}}));
    rows_->addLayout(titled_row(
        {{strength_, tr("Hires strength"), tr("How much the second pass may change.")}, {steps_, tr("Hires steps")}}));

    connect(on_, &QCheckBox::toggled, this, &Fold::changed);
    for (const QDoubleSpinBox* box : {scale_, strength_})
        connect(box, &QDoubleSpinBox::valueChanged, this, &Fold::changed);
    connect(steps_, &QSpinBox::valueChanged, this, &Fold::changed);
    connect(upscaler_, &QComboBox::currentIndexChanged, this, &Fold::changed);
    showResult({});
}

void HiresFold::fill(FormState& form) const {
    Settings& settings = form.batch.settings;
    if (on_->isChecked() && !settings.source.repaints())
        settings.hires = {scale_->value(), strength_->value(), steps_->value()};
    if (settings.has_hires() || !settings.source.image.empty())
        settings.upscaler = upscaler_->file();
}

void HiresFold::setForm(const FormState& form) {
    const Settings& settings = form.batch.settings;
    const QSignalBlocker quiet(this);
    on_->setChecked(settings.has_hires());
    upscaler_->setFile(settings.upscaler);
    setOpen(settings.has_hires());
    if (!settings.has_hires())
        return;
    set_exactly(scale_, settings.hires.scale);
    set_exactly(strength_, settings.hires.strength);
    steps_->setValue(settings.hires.steps);
}

void HiresFold::useUpscaler(const std::filesystem::path& file) {
    upscaler_->setFile(file);
    on_->setChecked(true);
    setOpen(true);
    emit revealed(this);
}

void HiresFold::showResult(const Settings& settings) {
    const Settings second = settings.second_pass();
    setTitle(settings.has_hires() ? tr("Hires pass (%1 × %2)").arg(second.width).arg(second.height) : tr("Hires pass"));
    on_->setEnabled(!settings.source.repaints());
    on_->setToolTip(on_->isEnabled() ? QString() : tr("Repainting keeps a picture's size."));
    for (QWidget* field : QWidgetList{scale_, strength_, steps_})
        field->setEnabled(on_->isChecked() && on_->isEnabled());
}

} // namespace tintype
