#include "app/gallery/setting_rows.h"

#include "app/support/numbers.h"

#include <QCoreApplication>

namespace tintype {
namespace {

struct RowText {
    Q_DECLARE_TR_FUNCTIONS(SettingRows)
};

template <class Number>
QString number_or_blank(const std::optional<Number>& number) {
    if constexpr (std::is_floating_point_v<Number>)
        return number ? decimal_text(*number) : QString();
    else
        return number ? QString::number(*number) : QString();
}

/// For settings that are off at zero.
template <class Number>
QString unless_zero(const std::optional<Number>& number) {
    return number == Number(0) ? QString() : number_or_blank(number);
}

QString second_pass_text(const SecondPass& pass) {
    QStringList parts{pass.model.value_or(""), pass.scale ? "×" + decimal_text(*pass.scale) : "",
                      pass.steps ? RowText::tr("%1 steps").arg(*pass.steps) : "",
                      pass.denoise ? RowText::tr("denoising %1").arg(decimal_text(*pass.denoise)) : ""};
    parts.removeAll("");
    return parts.isEmpty() ? RowText::tr("yes") : parts.join(", ");
}

QString lora_text(const LoraUse& lora) {
    QString text = lora.name + ' ' + decimal_text(lora.weight);
    if (lora.text_weight)
        text += RowText::tr(" (text %1)").arg(decimal_text(*lora.text_weight));
    if (lora.applied && lora.applied < lora.total)
        text += RowText::tr(" (applied %1 of %2)").arg(*lora.applied).arg(lora.total.value_or(0));
    return text;
}

QString file_names_text(const std::vector<FileUse>& files) {
    QStringList names;
    for (const FileUse& file : files)
        names << file.name;
    return names.join(", ");
}

} // namespace

std::vector<SettingRow> setting_rows(const PictureRecord& record) {
    const bool varied = record.variation_strength.value_or(0) != 0;
    QStringList loras;
    for (const LoraUse& lora : record.loras)
        loras << lora_text(lora);
    QStringList controls;
    for (const ControlUse& control : record.controls)
        controls << control.name + ' ' + decimal_text(control.strength);
    return {
        {RowText::tr("Prompt"), record.prompt.value_or(""), true},
        {RowText::tr("Negative"), record.negative.value_or(""), true},
        {RowText::tr("Template"), record.prompt_template.value_or(""), true},
        {RowText::tr("Negative template"), record.negative_template.value_or(""), true},
        {RowText::tr("Model"), record.model.value_or("")},
        {RowText::tr("LoRAs"), loras.join(", ")},
        {RowText::tr("VAE"), record.vae.value_or("")},
        {RowText::tr("Text encoders"), file_names_text(record.text_encoders)},
        {RowText::tr("Embeddings"), file_names_text(record.embeddings)},
        {RowText::tr("Prediction"), record.prediction.value_or("")},
        {RowText::tr("Seed"), number_or_blank(record.seed)},
        {RowText::tr("Variation seed"), varied ? number_or_blank(record.variation_seed) : ""},
        {RowText::tr("Variation"), unless_zero(record.variation_strength)},
        {RowText::tr("Size"),
         record.width && record.height ? QString("%1 × %2").arg(*record.width).arg(*record.height) : ""},
        {RowText::tr("Steps"), number_or_blank(record.steps)},
        {RowText::tr("Guidance"), number_or_blank(record.cfg)},
        {RowText::tr("Rescale"), unless_zero(record.guidance_rescale)},
        {RowText::tr("Sampler"), record.sampler.value_or("")},
        {RowText::tr("Schedule"), record.schedule.value_or("")},
        {RowText::tr("Clip skip"), number_or_blank(record.clip_skip)},
        {RowText::tr("Weighting"), record.weighting.value_or("")},
        {RowText::tr("Noise"), record.noise.value_or("")},
        {RowText::tr("Seed offset"), unless_zero(record.step_seed_offset)},
        {RowText::tr("Faster"), record.faster ? RowText::tr("yes") : ""},
        {RowText::tr("Started from"), record.parent ? record.parent->name : ""},
        {RowText::tr("Mask"), record.mask ? record.mask->name : ""},
        {RowText::tr("Margins"), record.margins.value_or("")},
        {RowText::tr("References"), file_names_text(record.references)},
        {RowText::tr("ControlNets"), controls.join(", ")},
        {RowText::tr("Upscaler"), record.upscaler ? record.upscaler->name : ""},
        {RowText::tr("Tiles"), number_or_blank(record.tile)},
        {RowText::tr("DPI"), number_or_blank(record.dpi)},
        {RowText::tr("Denoising"), number_or_blank(record.denoise)},
        {RowText::tr("Second pass"), record.second_pass ? second_pass_text(*record.second_pass) : ""},
        {RowText::tr("Also used"), record.features.join(", ")},
        {RowText::tr("Made with"), (record.app.value_or("") + ' ' + record.app_version.value_or("")).trimmed()},
        {RowText::tr("Device"), record.device.value_or("")},
    };
}

} // namespace tintype
