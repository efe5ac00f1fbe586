#include "app/pictures/dialects/readers.h"

#include "app/pictures/parameters.h"
#include "app/support/numbers.h"

#include <QRegularExpression>

namespace tintype::dialects {
namespace {

constexpr Feature a1111_features[] = {
    {"ADetailer", "ADetailer"},
    {"ControlNet", "ControlNet"},
    {"FreeU", "FreeU"},
    {"RP Active", "Regional Prompter"},
    {"Tiled Diffusion", "Tiled Diffusion"},
    {"Dynamic thresholding enabled", "Dynamic Thresholding"},
    {"dynthres_enabled", "Dynamic Thresholding"},
    {"Hypernet", QT_TRANSLATE_NOOP("Verdict", "hypernetwork")},
    {"Face restoration", QT_TRANSLATE_NOOP("Verdict", "face restoration")},
    {"Tiling", QT_TRANSLATE_NOOP("Verdict", "seamless tiling")},
    {"Seed resize from", QT_TRANSLATE_NOOP("Verdict", "seed resizing")},
    {"Token merging ratio", QT_TRANSLATE_NOOP("Verdict", "token merging")},
    {"SGM noise multiplier", QT_TRANSLATE_NOOP("Verdict", "SGM noise multiplier")},
    {"Schedule m", QT_TRANSLATE_NOOP("Verdict", "custom noise levels")},
    {"Schedule rho", QT_TRANSLATE_NOOP("Verdict", "custom noise levels")},
    {"Sigma ", QT_TRANSLATE_NOOP("Verdict", "custom noise levels")},
    {"Discard penultimate sigma", QT_TRANSLATE_NOOP("Verdict", "custom noise levels")},
    {"NGMS", QT_TRANSLATE_NOOP("Verdict", "skipped guidance")},
    {"Skip Early CFG", QT_TRANSLATE_NOOP("Verdict", "skipped guidance")},
    {"Pad conds", QT_TRANSLATE_NOOP("Verdict", "padded prompts")},
    {"Emphasis", QT_TRANSLATE_NOOP("Verdict", "another kind of emphasis")},
};

/// A list such as "name: 45b5bd0819cf, other: ...".
std::vector<FileUse> hashed_files(const QString& list) {
    std::vector<FileUse> files;
    for (const QString& item : list.split(',', Qt::SkipEmptyParts))
        files.push_back({item.section(':', 0, 0).trimmed(), if_any(item.section(':', 1, 1))});
    return files;
}

/// Tags such as <lora:name:0.8>, with their hashes.
std::vector<LoraUse> loras_in(const QString& prompt, const QString& hash_list) {
    QHash<QString, std::optional<QString>> hashes;
    for (const FileUse& file : hashed_files(hash_list))
        hashes.insert(file.name, file.hash);
    static const QRegularExpression tag("<(?:lora|lyco):([^:<>]+)(?::([^:<>]*))?[^<>]*+>");
    std::vector<LoraUse> loras;
    for (const QRegularExpressionMatch& match : tag.globalMatch(prompt))
        loras.push_back(
            {match.captured(1), read_decimal(match.captured(2)).value_or(1), hashes.value(match.captured(1))});
    return loras;
}

/// "Denoising strength" belongs to the hires pass if there is one, and else to an input picture.
void read_passes(Fields& fields, PictureRecord& record) {
    const std::optional denoise = fields.decimal("Denoising strength");
    const bool hires =
        std::ranges::any_of(QStringList{"Hires upscale", "Hires upscaler", "Hires resize", "First pass size"},
                            [&](const QString& key) { return fields.is_on(key); });
    if (hires)
        record.second_pass = {fields.decimal("Hires upscale"), fields.count("Hires steps"), denoise,
                              fields.text("Hires checkpoint")};
    else
        record.denoise = denoise;
    if (const std::optional upscaler = fields.text("Hires upscaler"))
        record.upscaler = {*upscaler};
    if (!hires && fields.is_on("Refiner"))
        record.second_pass = {.model = fields.text("Refiner")};
}

void read_rules(Fields& fields, PictureRecord& record) {
    record.noise = fields.text("Noise rules");
    if (const QString source = fields.text("RNG").value_or("").toLower(); !record.noise && !source.isEmpty())
        record.noise = source == "cpu"                                     ? "torch-cpu"
                       : QStringList{"gpu", "nv", "cuda"}.contains(source) ? "philox"
                                                                           : source;
    record.weighting = fields.text("Prompt rules");
}

} // namespace

PictureRecord read_a1111(const QString& text, const Texts& texts) {
    Parameters parameters = split_parameters(text);
    // Other apps keep JSON under the same name, and cameras and editors write EXIF comments too.
    if (!parameters.pairs.contains("Steps") &&
        (!texts.header.texts.contains("parameters") || !parse_object(text).isEmpty()))
        return {};
    PictureRecord record{.prompt = parameters.prompt, .negative = parameters.negative, .from_parameters = true};
    if (parameters.pairs.isEmpty())
        return record;

    const QString emphasis = parameters.pairs.value("Emphasis");
    if (emphasis == "None" || emphasis == "Original")
        parameters.pairs.remove("Emphasis");
    Fields fields(parameters.pairs);
    record.app_version = fields.text("Version");
    record.seed = fields.seed("Seed");
    record.steps = fields.count("Steps");
    record.cfg = fields.decimal("CFG scale");
    record.sampler = fields.text("Sampler");
    record.schedule = fields.text("Schedule type");
    if (const std::optional size = read_size(fields.prompt("Size"))) {
        record.width = size->width();
        record.height = size->height();
    }
    record.clip_skip = fields.count("Clip skip").value_or(1);
    for (const char* key : {"CFG Rescale", "CFG rescale", "Rescale CFG"})
        if (const std::optional rescale = fields.decimal(key))
            record.guidance_rescale = rescale;
    record.faster = fields.text("Faster") == "True";
    record.step_seed_offset = fields.seed("ENSD");
    record.variation_seed = fields.seed("Variation seed");
    record.variation_strength = fields.decimal("Variation seed strength");
    record.prompt_template = fields.text("Template");
    record.negative_template = fields.text("Negative Template");
    record.model = fields.text("Model");
    record.model_hash = fields.text("Model hash");
    record.vae = fields.text("VAE");
    record.vae_hash = fields.text("VAE hash");
    record.embeddings = hashed_files(fields.prompt("TI hashes"));
    record.loras = loras_in(parameters.prompt, fields.prompt("Lora hashes"));
    read_passes(fields, record);
    read_rules(fields, record);
    if (emphasis == "None")
        record.weighting = "plain";
    fields.leave_to(record, a1111_features);
    return record;
}

} // namespace tintype::dialects
