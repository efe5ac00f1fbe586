#include "app/support/setting_fields.h"

#include "app/support/numbers.h"
#include "app/support/sampling_names.h"
#include "app/support/text.h"
#include "app/support/work_fields.h"
#include "render/sampling/noise_rules.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"
#include "render/text/weighting.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace tintype {
namespace {

using FieldKind = SettingField::Kind;

template <auto Member>
QString show_member(const Settings& settings) {
    const auto& value = settings.*Member;
    if constexpr (std::is_same_v<decltype(value), const std::string&>)
        return to_qt(value);
    else if constexpr (std::is_same_v<decltype(value), const double&>)
        return decimal_text(value);
    else
        return QString::number(value);
}

template <auto Member>
void set_text(std::string_view, const QString& text, Settings& settings) {
    settings.*Member = text.toStdString();
}

template <auto Member, int Most>
void set_whole(std::string_view called, const QString& text, Settings& settings) {
    settings.*Member = parse_whole(called, text, 1, Most);
}

template <auto Member, int Most>
void set_decimal(std::string_view called, const QString& text, Settings& settings) {
    settings.*Member = parse_decimal(called, text, 0, Most);
}

template <auto Member>
void set_seed(std::string_view called, const QString& text, Settings& settings) {
    settings.*Member = parse_seed(called, text);
}

template <auto Member>
void set_side(std::string_view called, const QString& text, Settings& settings) {
    settings.*Member = parse_side(called, text);
}

void set_size(std::string_view called, const QString& text, Settings& settings) {
    const QSize size = parse_size(called, text);
    settings.width = size.width();
    settings.height = size.height();
}

QString show_size(const Settings& settings) {
    return QString("%1x%2").arg(settings.width).arg(settings.height);
}

void set_sampling(const SamplingNames& names, Settings& settings) {
    if (!names.sampler.empty())
        settings.sampler = names.sampler;
    if (!names.schedule.empty())
        settings.schedule = names.schedule;
}

void set_sampler(std::string_view, const QString& text, Settings& settings) {
    set_sampling(parse_sampling(text, {}), settings);
}

void set_schedule(std::string_view, const QString& text, Settings& settings) {
    set_sampling(parse_sampling({}, text), settings);
}

constexpr std::span<const NamedWeighting> weighting_rows() {
    return named_weightings;
}

template <auto Member, auto Rows>
void set_named(std::string_view called, const QString& text, Settings& settings) {
    const std::string_view noun = called.substr(called.find_first_not_of('-'));
    settings.*Member = find_named(Rows(), noun, text.simplified().toStdString()).name;
}

template <auto Rows>
QStringList row_names() {
    QStringList names;
    for (const auto& row : Rows())
        names << to_qt(row.name);
    return names;
}

// Files stay as they were typed, as paths or as names, until a batch is expanded.
std::filesystem::path typed_file(std::string_view called, const QString& text) {
    if (text.trimmed().isEmpty())
        throw bad_input(std::string(called) + " is empty.", "Give a path, or a name from the library.");
    return path_from_qt(text.trimmed().compare(to_qt(no_file), Qt::CaseInsensitive) == 0 ? to_qt(no_file) : text);
}

QString short_file_name(const std::filesystem::path& file) {
    return path_to_qt(file.filename());
}

double parse_lora_weight(std::string_view called, QStringView text) {
    return parse_decimal(called, text, -ModelParts::max_lora_weight, ModelParts::max_lora_weight);
}

void add_lora(std::string_view called, const QString& text, Settings& settings) {
    // The colon of "C:\ink.safetensors" starts no weight, nor does one in the name of a folder or of a real file.
    const QString tail = text.section(u':', -1);
    const bool weighted = text.contains(u':') && !tail.contains(u'/') && !tail.contains(u'\\') &&
                          (text.lastIndexOf(u':') > 1 || read_decimal(tail)) && !QFileInfo::exists(text);
    const double weight = weighted ? parse_lora_weight("The weight in " + std::string(called), tail) : 1;
    settings.parts.loras.push_back({typed_file(called, weighted ? text.section(u':', 0, -2) : text), weight, weight});
}

QString show_loras(const Settings& settings) {
    QStringList loras;
    for (const Lora& lora : settings.parts.loras)
        loras << short_file_name(lora.file);
    return loras.join(", ");
}

void set_lora_weight(std::string_view called, const QString& text, Settings& settings) {
    if (settings.parts.loras.empty())
        throw bad_input(std::string(called) + " has no LoRA to weight.",
                        "Add one before it. To vary the weight in a tag, use the word axis.");
    Lora& last = settings.parts.loras.back();
    last.weight = last.text_weight = parse_lora_weight(called, text);
}

QString show_lora_weights(const Settings& settings) {
    QStringList weights;
    for (const Lora& lora : settings.parts.loras)
        weights << decimal_text(lora.weight);
    return weights.join(", ");
}

void set_vae(std::string_view called, const QString& text, Settings& settings) {
    settings.parts.vae = typed_file(called, text);
}

QString show_vae(const Settings& settings) {
    return short_file_name(settings.parts.vae);
}

void add_text_encoder(std::string_view called, const QString& text, Settings& settings) {
    settings.parts.text_encoders.push_back(typed_file(called, text));
}

QString show_text_encoders(const Settings& settings) {
    QStringList names;
    for (const std::filesystem::path& file : settings.parts.text_encoders)
        names << short_file_name(file);
    return names.join(", ");
}

void set_prediction(std::string_view, const QString& text, Settings& settings) {
    settings.parts.prediction = find_named(predictions(), "prediction", text.simplified().toStdString()).name;
}

QString show_prediction(const Settings& settings) {
    return to_qt(settings.parts.prediction);
}

constexpr SettingField named_settings[] = {
    {"prompt", QT_TRANSLATE_NOOP("Settings", "Prompt"), FieldKind::text, "What to draw", "a fox, \"an owl, at night\"",
     set_text<&Settings::prompt>, show_member<&Settings::prompt>},
    {"negative", QT_TRANSLATE_NOOP("Settings", "Negative"), FieldKind::text, "What to keep out of the picture",
     "\"\", blurry, \"blurry, dark\"", set_text<&Settings::negative>, show_member<&Settings::negative>},
    {"seed", QT_TRANSLATE_NOOP("Settings", "Seed"), FieldKind::whole, "[random]", "1-4, 42", set_seed<&Settings::seed>,
     show_member<&Settings::seed>},
    {"steps", QT_TRANSLATE_NOOP("Settings", "Steps"), FieldKind::whole, "[the model's]", "10-30 (+10)",
     set_whole<&Settings::steps, Settings::max_steps>, show_member<&Settings::steps>},
    {"cfg", QT_TRANSLATE_NOOP("Settings", "Guidance"), FieldKind::decimal, "Guidance; 1 turns it off [the model's]",
     "3, 5.5, 8", set_decimal<&Settings::cfg, int(Settings::max_cfg)>, show_member<&Settings::cfg>},
    {"size", QT_TRANSLATE_NOOP("Settings", "Size"), FieldKind::size, "Multiples of 8 [the model's]", "512x512, 512x768",
     set_size, show_size},
    {"width", QT_TRANSLATE_NOOP("Settings", "Width"), FieldKind::whole, "One side of --size", "512-768 (+128)",
     set_side<&Settings::width>, show_member<&Settings::width>},
    {"height", QT_TRANSLATE_NOOP("Settings", "Height"), FieldKind::whole, "The other side", "512-768 (+128)",
     set_side<&Settings::height>, show_member<&Settings::height>},
    {"sampler", QT_TRANSLATE_NOOP("Settings", "Sampler"), FieldKind::named,
     "As ComfyUI or A1111 spells it [the model's]", "euler, heun, dpmpp_2m", set_sampler,
     show_member<&Settings::sampler>, row_names<samplers>},
    {"schedule", QT_TRANSLATE_NOOP("Settings", "Schedule"), FieldKind::named,
     "As ComfyUI or A1111 spells it [the model's]", "normal, karras", set_schedule, show_member<&Settings::schedule>,
     row_names<schedules>},
    {"clip-skip", QT_TRANSLATE_NOOP("Settings", "Clip skip"), FieldKind::whole,
     "The text encoder's layer, counted from its end [1]", "1, 2",
     set_whole<&Settings::clip_skip, Settings::max_clip_skip>, show_member<&Settings::clip_skip>},
    {"guidance-rescale", QT_TRANSLATE_NOOP("Settings", "Guidance rescale"), FieldKind::decimal,
     "0 to 1; tames the contrast of strong guidance [0]", "0-1 [5]", set_decimal<&Settings::guidance_rescale, 1>,
     show_member<&Settings::guidance_rescale>},
    {"weighting", QT_TRANSLATE_NOOP("Settings", "Weighting"), FieldKind::named,
     "Whose rules read the prompts: a1111, comfyui, or plain for no syntax [a1111]", "a1111, comfyui",
     set_named<&Settings::weighting, weighting_rows>, show_member<&Settings::weighting>, row_names<weighting_rows>},
    {"noise", QT_TRANSLATE_NOOP("Settings", "Noise"), FieldKind::named,
     "Whose rules turn the seed into noise [torch-cpu]", "torch-cpu, philox", set_named<&Settings::noise, noises>,
     show_member<&Settings::noise>, row_names<noises>},
    {"step-seed-offset", QT_TRANSLATE_NOOP("Settings", "Step seed offset"), FieldKind::whole, "A1111's ENSD [0]",
     "0, 31337", set_seed<&Settings::step_seed_offset>, show_member<&Settings::step_seed_offset>},
    {"variation-seed", QT_TRANSLATE_NOOP("Settings", "Variation seed"), FieldKind::whole,
     "A second seed, mixed in by --variation-strength [0]", "1-4", set_seed<&Settings::variation_seed>,
     show_member<&Settings::variation_seed>},
    {"variation-strength", QT_TRANSLATE_NOOP("Settings", "Variation strength"), FieldKind::decimal,
     "0 to 1; above 0, --count raises the variation seed and keeps the seed [0]", "0-0.4 (+0.1)",
     set_decimal<&Settings::variation_strength, 1>, show_member<&Settings::variation_strength>},
    {"lora", QT_TRANSLATE_NOOP("Settings", "LoRA"), FieldKind::file,
     "A path or a name, perhaps with a weight as in ink:0.8; may be repeated", "none, ink, watercolour:0.6", add_lora,
     show_loras, nullptr, true, "lora"},
    {"lora-weight", QT_TRANSLATE_NOOP("Settings", "LoRA weight"), FieldKind::decimal, "Of the last --lora [1]",
     "0-1 (+0.25)", set_lora_weight, show_lora_weights},
    {"vae", QT_TRANSLATE_NOOP("Settings", "VAE"), FieldKind::file,
     "A path or a name; none for the built-in one [the model's]", "none, taesd", set_vae, show_vae, nullptr, false,
     "vae"},
    {"text-encoder", QT_TRANSLATE_NOOP("Settings", "Text encoder"), FieldKind::file,
     "A path or a name; may be repeated [the model's]", "clip_l", add_text_encoder, show_text_encoders, nullptr, true,
     "text-encoder"},
    {"prediction", QT_TRANSLATE_NOOP("Settings", "Prediction"), FieldKind::named, "epsilon, v or v-ztsnr [the model's]",
     "epsilon, v", set_prediction, show_prediction, row_names<predictions>},
    {"faster", QT_TRANSLATE_NOOP("Settings", "Faster"), FieldKind::named,
     "yes: take shortcuts that change the picture a little [no]", "no, yes",
     [](std::string_view called, const QString& text, Settings& s) { s.faster = parse_switch(called, text); },
     [](const Settings& s) { return QString(s.faster ? "yes" : "no"); }},
};

constexpr std::pair<const char*, const char*> field_aliases[] = {
    {"prompts", "prompt"},
    {"positive prompt", "prompt"},
    {"negative prompt", "negative"},
    {"cfg scale", "cfg"},
    {"guidance scale", "cfg"},
    {"sampler name", "sampler"},
    {"scheduler", "schedule"},
    {"schedule type", "schedule"},
    {"ensd", "step-seed-offset"},
    {"loras", "lora"},
    {"subseed", "variation-seed"},
    {"subseed strength", "variation-strength"},
    {"denoising strength", "strength"},
    {"hires upscale", "hires"},
    {"hires upscaler", "upscaler"},
};

} // namespace

QString SettingField::label() const {
    return QCoreApplication::translate("Settings", untranslated_label);
}

std::span<const NamedPrediction> predictions() {
    static constexpr NamedPrediction rows[] = {
        {"epsilon", "Epsilon"}, {"v", "V-prediction"}, {"v-ztsnr", "V-prediction, zero SNR"}};
    return rows;
}

std::span<const SettingField> setting_fields() {
    static const std::vector all = [] {
        std::vector rows(std::begin(named_settings), std::end(named_settings));
        rows.insert(rows.end(), work_fields().begin(), work_fields().end());
        return rows;
    }();
    return all;
}

QString name_key(QStringView name) {
    QString key;
    for (const QChar letter : name)
        if (letter.isLetterOrNumber())
            key += letter.toLower();
    return key;
}

const SettingField* find_field(QStringView name) {
    const QString key = name_key(name);
    for (const SettingField& field : setting_fields())
        if (key == name_key(QString(field.name)) || key == name_key(QString(field.untranslated_label)))
            return &field;
    for (const auto& [alias, meant] : field_aliases)
        if (key == name_key(QString(alias)))
            return find_field(QString(meant));
    return nullptr;
}

QStringList field_spellings() {
    QStringList spellings;
    for (const SettingField& field : setting_fields())
        spellings << field.name << field.untranslated_label;
    for (const auto& [alias, meant] : field_aliases)
        spellings << alias;
    return spellings;
}

void assign(Settings& settings, std::span<const SettingValue> values, const std::string& prefix) {
    std::optional<QString> sampler;
    std::optional<QString> schedule;
    // Margins hold nothing worth keeping.
    if (std::ranges::count(values, find_field(u"extend"), &SettingValue::field) > 0 &&
        settings.source.strength == Source().strength)
        settings.source.strength = 1;
    for (const auto& [field, text] : values) {
        field->parse(prefix + field->name, text, settings);
        if (field->parse == set_sampler)
            sampler = text;
        else if (field->parse == set_schedule)
            schedule = text;
    }
    // A1111's sampler names may include a schedule, and its schedule "Automatic" depends on the sampler.
    if (sampler && schedule)
        set_sampling(parse_sampling(sampler, schedule), settings);
}

} // namespace tintype
