#include "app/pictures/record.h"

#include "app/support/numbers.h"
#include "app/support/text.h"
#include "backends/platform/install.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tintype {
namespace {

constexpr int record_version = 4;

template <class Type, class Wanted>
concept Is = std::same_as<std::remove_const_t<Type>, Wanted>;

void each_setting_key(auto& record, const auto& visit) {
    visit("prompt", record.prompt);
    visit("negative", record.negative);
    visit("seed", record.seed);
    visit("steps", record.steps);
    visit("cfg", record.cfg);
    visit("sampler", record.sampler);
    visit("schedule", record.schedule);
    visit("width", record.width);
    visit("height", record.height);
    visit("clip_skip", record.clip_skip);
    visit("model", record.model);
    visit("guidance_rescale", record.guidance_rescale);
    visit("weighting", record.weighting);
    visit("noise", record.noise);
    visit("step_seed_offset", record.step_seed_offset);
    visit("variation_seed", record.variation_seed);
    visit("variation_strength", record.variation_strength);
    visit("prompt_template", record.prompt_template);
    visit("negative_template", record.negative_template);
    visit("loras", record.loras);
    visit("vae", record.vae);
    visit("text_encoders", record.text_encoders);
    visit("embeddings", record.embeddings);
    visit("prediction", record.prediction);
    visit("image", record.parent);
    visit("mask", record.mask);
    visit("extend", record.margins);
    visit("feather", record.feather);
    visit("only_masked", record.only_masked);
    visit("background", record.background);
    visit("references", record.references);
    visit("controls", record.controls);
    visit("upscaler", record.upscaler);
    visit("tile", record.tile);
    visit("dpi", record.dpi);
    visit("faster", record.faster);
}

void each_unused_key(auto& record, const auto& visit) {
    visit("model_hash", record.model_hash);
    visit("vae_hash", record.vae_hash);
    visit("denoise", record.denoise);
    visit("second_pass", record.second_pass);
    visit("features", record.features);
    visit("other", record.other);
}

void each_key(Is<PictureRecord> auto& record, const auto& visit) {
    visit("app", record.app);
    visit("app_version", record.app_version);
    visit("backend", record.backend);
    visit("device", record.device);
    visit("from_parameters", record.from_parameters);
    visit("pixel_size", record.pixel_size);
    each_setting_key(record, visit);
    each_unused_key(record, visit);
}

void each_key(Is<LoraUse> auto& lora, const auto& visit) {
    visit("name", lora.name);
    visit("weight", lora.weight);
    visit("hash", lora.hash);
    visit("text_weight", lora.text_weight);
    visit("applied", lora.applied);
    visit("total", lora.total);
}

void each_key(Is<FileUse> auto& file, const auto& visit) {
    visit("name", file.name);
    visit("hash", file.hash);
}

void each_key(Is<ControlUse> auto& control, const auto& visit) {
    visit("name", control.name);
    visit("hash", control.hash);
    visit("image", control.picture);
    visit("canny", control.edges);
    visit("mode", control.mode);
    visit("strength", control.strength);
    visit("start", control.start);
    visit("end", control.end);
}

void each_key(Is<SecondPass> auto& pass, const auto& visit) {
    visit("scale", pass.scale);
    visit("steps", pass.steps);
    visit("denoise", pass.denoise);
    visit("model", pass.model);
}

/// Null for whatever is empty.
template <class Value>
QJsonValue member_json(const Value& value) {
    if constexpr (requires { value.has_value(); }) {
        return value ? member_json(*value) : QJsonValue();
    } else if constexpr (Is<Value, std::uint64_t>) {
        return QString::number(value); // Many JSON readers round numbers above 2^53.
    } else if constexpr (Is<Value, bool>) {
        return value ? QJsonValue(true) : QJsonValue();
    } else if constexpr (std::constructible_from<QJsonValue, Value>) {
        return value;
    } else if constexpr (Is<Value, QSize>) {
        return value.isValid() ? QJsonArray{value.width(), value.height()} : QJsonValue();
    } else if constexpr (Is<Value, QMap<QString, QString>>) {
        QJsonObject object;
        for (const auto& [key, text] : value.asKeyValueRange())
            object.insert(key, text);
        return object.isEmpty() ? QJsonValue() : object;
    } else if constexpr (std::ranges::range<Value>) {
        QJsonArray array;
        for (const auto& item : value)
            array << member_json(item);
        return array.isEmpty() ? QJsonValue() : array;
    } else {
        QJsonObject object;
        each_key(value, [&](const char* key, const auto& member) {
            if (const QJsonValue json = member_json(member); !json.isNull())
                object.insert(key, json);
        });
        return object;
    }
}

/// False if the JSON is of another type.
template <class Value>
bool read_member(const QJsonValue& json, Value& value) {
    if constexpr (requires { value.has_value(); }) {
        if (!read_member(json, value.emplace()))
            value.reset();
        return value.has_value();
    } else if constexpr (Is<Value, std::uint64_t>) {
        const std::optional number = read_whole(json.toString());
        value = number.value_or(0);
        return number.has_value();
    } else if constexpr (Is<Value, bool>) {
        value = json.toBool();
        return json.isBool();
    } else if constexpr (Is<Value, int>) {
        value = json.toInt(-1);
        return value >= 0;
    } else if constexpr (Is<Value, double>) {
        value = json.toDouble(value);
        return json.isDouble();
    } else if constexpr (Is<Value, QString>) {
        value = json.toString();
        return json.isString();
    } else if constexpr (Is<Value, QSize>) {
        value = {json[0].toInt(-1), json[1].toInt(-1)};
        return value.isValid();
    } else if constexpr (Is<Value, QMap<QString, QString>>) {
        const QJsonObject object = json.toObject();
        for (auto item = object.begin(); item != object.end(); ++item)
            value.insert(item.key(), item.value().toString());
        return json.isObject();
    } else if constexpr (std::ranges::range<Value>) {
        for (const QJsonValue item : json.toArray())
            if (!read_member(item, value.emplace_back()))
                value.pop_back();
        return json.isArray();
    } else {
        each_key(value, [&](const char* key, auto& member) { read_member(json[key], member); });
        return json.isObject();
    }
}

/// Whether A1111's rules read the text as mere words, and in one chunk: a token holds at least a byte.
bool is_short_and_bare(const std::optional<QString>& prompt) {
    constexpr qsizetype chunk_tokens = 75;
    static const QRegularExpression syntax(R"([()\[\]\\#<]|BREAK|AND|embedding:)");
    QString text = prompt.value_or("");
    return !text.contains(syntax) && text.remove(' ').toUtf8().size() <= chunk_tokens;
}

/// Version 1 had none of these settings, and no prompt syntax.
void complete_version_1(PictureRecord& record) {
    record.weighting = is_short_and_bare(record.prompt) && is_short_and_bare(record.negative) ? "a1111" : "plain";
    record.noise = "torch-cpu";
    record.guidance_rescale = record.variation_strength = 0;
    record.step_seed_offset = record.variation_seed = 0;
}

} // namespace

PictureRecord record_of(const Settings& settings, const std::string& model_name) {
    return {.app = "Tintype",
            .app_version = to_qt(install::version()),
            .prompt = to_qt(settings.prompt),
            .negative = to_qt(settings.negative),
            .seed = settings.seed,
            .steps = settings.steps,
            .cfg = settings.cfg,
            .sampler = to_qt(settings.sampler),
            .schedule = to_qt(settings.schedule),
            .width = settings.width,
            .height = settings.height,
            .clip_skip = settings.clip_skip,
            .model = to_qt(model_name),
            .guidance_rescale = settings.guidance_rescale,
            .weighting = to_qt(settings.weighting),
            .noise = to_qt(settings.noise),
            .step_seed_offset = settings.step_seed_offset,
            .variation_seed = settings.variation_seed,
            .variation_strength = settings.variation_strength,
            .pixel_size = {settings.width, settings.height},
            .prediction =
                settings.parts.prediction.empty() ? std::nullopt : std::optional(to_qt(settings.parts.prediction)),
            .faster = settings.faster};
}

const FileUse* PictureRecord::origin() const {
    if (parent || !references.empty())
        return parent ? &*parent : &references.front();
    for (const ControlUse& control : controls)
        if (control.edges && control.picture)
            return &*control.picture;
    return nullptr;
}

QJsonObject settings_json(const PictureRecord& record) {
    QJsonObject json;
    each_setting_key(record, [&](const char* key, const auto& member) { json.insert(key, member_json(member)); });
    for (const char* list : {"loras", "text_encoders", "embeddings", "references", "controls"})
        json.insert(list, json.value(list).toArray());
    json.insert("strength", member_json(record.denoise));
    json.insert("hires", member_json(record.second_pass));
    return json;
}

QJsonObject unused_json(const PictureRecord& record) {
    QJsonObject json{{"vae", member_json(record.vae)}, {"loras", member_json(record.loras)}};
    each_unused_key(record, [&](const char* key, const auto& member) { json.insert(key, member_json(member)); });
    return json;
}

QByteArray write_record(const PictureRecord& record) {
    QJsonObject json = member_json(record).toObject();
    json.insert("version", record_version);
    return QJsonDocument(json).toJson(QJsonDocument::Compact);
}

std::optional<PictureRecord> read_record(const QByteArray& text) {
    const QJsonObject json = QJsonDocument::fromJson(text).object();
    if (!json["version"].isDouble())
        return {};
    PictureRecord record;
    read_member(json, record);
    if (json["version"] == 1)
        complete_version_1(record);
    return record;
}

} // namespace tintype
