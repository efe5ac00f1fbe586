#include "app/support/stored_settings.h"

#include "app/support/text.h"
#include "app/support/work_text.h"
#include "backends/platform/install.h"

#include <QJsonArray>

namespace tintype {
namespace {

void each_stored_setting(auto& settings, const auto& visit) {
    visit("model", settings.model);
    visit("prompt", settings.prompt);
    visit("negative", settings.negative);
    visit("seed", settings.seed);
    visit("steps", settings.steps);
    visit("cfg", settings.cfg);
    visit("sampler", settings.sampler);
    visit("schedule", settings.schedule);
    visit("width", settings.width);
    visit("height", settings.height);
    visit("clip_skip", settings.clip_skip);
    visit("guidance_rescale", settings.guidance_rescale);
    visit("weighting", settings.weighting);
    visit("noise", settings.noise);
    visit("step_seed_offset", settings.step_seed_offset);
    visit("variation_seed", settings.variation_seed);
    visit("variation_strength", settings.variation_strength);
    visit("faster", settings.faster);
}

QJsonObject stored_parts(const ModelParts& parts) {
    QJsonArray encoders;
    QJsonArray loras;
    QJsonArray embeddings;
    for (const std::filesystem::path& file : parts.text_encoders)
        encoders << path_to_qt(file);
    for (const Lora& lora : parts.loras)
        loras << QJsonObject{
            {"file", path_to_qt(lora.file)}, {"weight", lora.weight}, {"text_weight", lora.text_weight}};
    for (const NamedEmbedding& embedding : parts.embeddings)
        embeddings << QJsonObject{{"name", to_qt(embedding.name)}, {"file", path_to_qt(embedding.file)}};
    return {{"vae", path_to_qt(parts.vae)},
            {"text_encoders", encoders},
            {"prediction", to_qt(parts.prediction)},
            {"loras", loras},
            {"embeddings", embeddings}};
}

ModelParts parts_from_stored(const QJsonValue& stored) {
    ModelParts parts{.vae = path_from_qt(stored["vae"].toString()),
                     .prediction = stored["prediction"].toString().toStdString()};
    for (const QJsonValue file : stored["text_encoders"].toArray())
        parts.text_encoders.push_back(path_from_qt(file.toString()));
    for (const QJsonValue lora : stored["loras"].toArray())
        parts.loras.push_back(
            {path_from_qt(lora["file"].toString()), lora["weight"].toDouble(1), lora["text_weight"].toDouble(1)});
    for (const QJsonValue embedding : stored["embeddings"].toArray())
        parts.embeddings.push_back(
            {embedding["name"].toString().toStdString(), path_from_qt(embedding["file"].toString())});
    return parts;
}

QJsonObject stored_work(const Settings& settings) {
    const auto& [image, strength, mask, margins, feather, only_masked, background] = settings.source;
    QJsonArray references, controls;
    for (const std::filesystem::path& picture : settings.references)
        references << path_to_qt(picture);
    for (const auto& [file, picture, edges, mode, weight, start, end] : settings.parts.controls)
        controls << QJsonObject{{"file", path_to_qt(file)},
                                {"image", path_to_qt(picture)},
                                {"canny", edges ? thresholds_text(*edges) : ""},
                                {"mode", to_qt(mode)},
                                {"strength", weight},
                                {"start", start},
                                {"end", end}};
    return {{"image", path_to_qt(image)},
            {"strength", strength},
            {"mask", path_to_qt(mask)},
            {"extend", margins_text(margins)},
            {"feather", feather},
            {"only_masked", only_masked},
            {"background", colour_text(background)},
            {"references", references},
            {"controls", controls},
            {"hires", settings.hires.scale},
            {"hires_strength", settings.hires.strength},
            {"hires_steps", settings.hires.steps},
            {"upscaler", path_to_qt(settings.upscaler)},
            {"tile", settings.tile},
            {"dpi", settings.dpi}};
}

void take_stored_work(const QJsonValue& stored, Settings& settings) {
    const auto path = [](const QJsonValue& value) { return path_from_qt(value.toString()); };
    const Source usual;
    settings.source = {path(stored["image"]),
                       stored["strength"].toDouble(usual.strength),
                       path(stored["mask"]),
                       read_margins(stored["extend"].toString()).value_or(Margins()),
                       stored["feather"].toInt(usual.feather),
                       stored["only_masked"].toBool(),
                       read_colour(stored["background"].toString()).value_or(usual.background)};
    for (const QJsonValue picture : stored["references"].toArray())
        settings.references.push_back(path(picture));
    for (const QJsonValue control : stored["controls"].toArray())
        settings.parts.controls.push_back({path(control["file"]), path(control["image"]),
                                           read_thresholds(control["canny"].toString()),
                                           control["mode"].toString().toStdString(), control["strength"].toDouble(1),
                                           control["start"].toDouble(0), control["end"].toDouble(1)});
    settings.hires = {stored["hires"].toDouble(1), stored["hires_strength"].toDouble(Hires().strength),
                      stored["hires_steps"].toInt()};
    settings.upscaler = path(stored["upscaler"]);
    settings.tile = stored["tile"].toInt();
    settings.dpi = stored["dpi"].toInt();
}

bool has_work(const Settings& s) {
    return s.source != Source() || s.hires != Hires() || !s.upscaler.empty() || !s.references.empty() ||
           !s.parts.controls.empty() || s.tile != 0 || s.dpi != 0;
}

} // namespace

// The starter moves with the installation, so its path is left empty.
QJsonObject to_stored(const Settings& settings) {
    QJsonObject stored;
    each_stored_setting(settings, [&]<class Value>(const char* key, const Value& value) {
        if constexpr (std::is_same_v<Value, std::filesystem::path>)
            stored[key] = value == install::starter_model() ? QString() : path_to_qt(value);
        else if constexpr (std::is_same_v<Value, std::string>)
            stored[key] = to_qt(value);
        else if constexpr (std::is_same_v<Value, std::uint64_t>)
            stored[key] = QString::number(value);
        else
            stored[key] = value;
    });
    stored["parts"] = settings.parts == ModelParts() ? QJsonObject() : stored_parts(settings.parts);
    stored["work"] = has_work(settings) ? stored_work(settings) : QJsonObject();
    return stored;
}

Settings settings_from_stored(const QJsonObject& stored) {
    Settings settings{.parts = parts_from_stored(stored["parts"])};
    each_stored_setting(settings, [&]<class Value>(const char* key, Value& value) {
        const QJsonValue found = stored[key];
        if constexpr (std::is_same_v<Value, std::filesystem::path>)
            value = found.toString().isEmpty() ? install::starter_model() : path_from_qt(found.toString());
        else if constexpr (std::is_same_v<Value, std::string>)
            value = found.toString(to_qt(value)).toStdString();
        else if constexpr (std::is_same_v<Value, std::uint64_t>)
            value = found.toString().toULongLong();
        else if constexpr (std::is_same_v<Value, int>)
            value = found.toInt(value);
        else if constexpr (std::is_same_v<Value, bool>)
            value = found.toBool();
        else
            value = found.toDouble(value);
    });
    if (const QJsonValue work = stored["work"]; !work.toObject().isEmpty())
        take_stored_work(work, settings);
    return settings;
}

} // namespace tintype
