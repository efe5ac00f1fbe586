#include "app/pictures/restore.h"

#include "app/pictures/prompt_conversion.h"
#include "app/support/numbers.h"
#include "app/support/sampling_names.h"
#include "app/support/setting_fields.h"
#include "app/support/text.h"
#include "render/sampling/noise_rules.h"
#include "render/text/weighting.h"

#include <QRegularExpression>
#include <QStringDecoder>

#include <algorithm>

namespace tintype {
namespace {

std::string fitted_prompt(const QString& text) {
    // A decoder keeps the bytes of an unfinished character to itself.
    return QString(QStringDecoder(QStringDecoder::Utf8)(text.toUtf8().left(Settings::max_prompt_bytes))).toStdString();
}

void take_one_of(const std::optional<QString>& stated, const auto& table, std::string& into) {
    for (const auto& row : table)
        if (stated == to_qt(row.name))
            into = row.name;
}

void take_prompts(const PictureRecord& record, Settings& settings) {
    const PromptConversion* conversion = find_prompt_conversion(record.weighting.value_or(""));
    const auto converted = [&](const std::optional<QString>& prompt) {
        const QString text = prompt.value_or("").left(Settings::max_prompt_bytes);
        return fitted_prompt(conversion ? conversion->convert(text) : text);
    };
    settings.prompt = converted(record.prompt);
    settings.negative = converted(record.negative);
    take_one_of(conversion ? conversion->to : record.weighting, named_weightings, settings.weighting);
}

void take_sampling(const std::optional<QString>& sampler, const std::optional<QString>& schedule, Settings& settings) {
    try {
        const SamplingNames names = parse_sampling(sampler, schedule);
        if (!names.sampler.empty())
            settings.sampler = names.sampler;
        if (!names.schedule.empty())
            settings.schedule = names.schedule;
    } catch (const Error&) {
        return; // The default stays, and the verdict names what is missing.
    }
}

} // namespace

Restored restore_settings(const PictureRecord& record, const std::filesystem::path& model, bool model_found,
                          std::span<const PromptEmbedding> embeddings, const LanguageModel* language) {
    Settings settings{.model = model};
    take_prompts(record, settings);
    take_one_of(record.noise, noises(), settings.noise);
    take_one_of(record.prediction, predictions(), settings.parts.prediction);
    take_sampling(record.sampler, {}, settings);
    // Where no schedule is named, DDIM had its own, and every other sampler the normal one.
    if (settings.sampler == "ddim" && !record.schedule)
        take_sampling(record.sampler, "Automatic", settings);
    take_sampling({}, record.schedule, settings);

    settings.seed = record.seed.value_or(0);
    settings.step_seed_offset = record.step_seed_offset.value_or(0);
    settings.variation_seed = record.variation_seed.value_or(0);
    settings.variation_strength = std::clamp(record.variation_strength.value_or(0), 0.0, 1.0);
    settings.guidance_rescale = std::clamp(record.guidance_rescale.value_or(0), 0.0, 1.0);
    settings.faster = record.faster;
    settings.steps = std::clamp(record.steps.value_or(settings.steps), 1, Settings::max_steps);
    const bool unguided = record.steps && !record.negative; // As in ComfyUI's graphs without a CFG node.
    settings.cfg = std::clamp(record.cfg.value_or(unguided ? 1 : settings.cfg), 0.0, Settings::max_cfg);
    settings.clip_skip = std::clamp(record.clip_skip.value_or(1), 1, Settings::max_clip_skip);

    const QSize stated = record.width && record.height ? QSize(*record.width, *record.height) : record.pixel_size;
    if (!stated.isEmpty()) {
        const QSize size = nearest_size(stated);
        settings.width = size.width();
        settings.height = size.height();
    }
    return {settings, judge(record, settings, model_found, embeddings, language)};
}

QString bare_model_name(QString name) {
    static const QRegularExpression trimmings(R"(^.*[/\\]|\.(safetensors|sft|ckpt|gguf|bin|pth?)$)",
                                              QRegularExpression::CaseInsensitiveOption);
    return name.remove(trimmings).toCaseFolded();
}

bool names_model(const PictureRecord& record, const QString& name_or_path) {
    return record.model && bare_model_name(*record.model) == bare_model_name(name_or_path);
}

} // namespace tintype
