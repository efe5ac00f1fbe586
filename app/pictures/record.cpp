#include "app/pictures/record.h"

#include "app/support/numbers.h"
#include "app/support/sampling_names.h"
#include "app/support/text.h"
#include "backends/platform/install.h"

#include <QJsonDocument>

namespace tintype {
namespace {

constexpr int record_version = 1;

template <class Value>
struct Key {
    const char* name;
    std::optional<Value> PictureRecord::* member;
    bool setting; ///< Part of settings_json.
};

constexpr Key<QString> text_keys[] = {
    {"app", &PictureRecord::app, false},         {"app_version", &PictureRecord::app_version, false},
    {"prompt", &PictureRecord::prompt, true},    {"negative", &PictureRecord::negative, true},
    {"sampler", &PictureRecord::sampler, true},  {"schedule", &PictureRecord::schedule, true},
    {"model", &PictureRecord::model, true},      {"noise", &PictureRecord::noise, false},
    {"backend", &PictureRecord::backend, false}, {"device", &PictureRecord::device, false},
};

constexpr Key<int> whole_keys[] = {
    {"steps", &PictureRecord::steps, true},
    {"width", &PictureRecord::width, true},
    {"height", &PictureRecord::height, true},
    {"clip_skip", &PictureRecord::clip_skip, true},
};

template <class Value>
QJsonValue or_null(const std::optional<Value>& value) {
    return value ? QJsonValue(*value) : QJsonValue();
}

QJsonObject to_json(const PictureRecord& record, bool everything) {
    // A seed is a string because many JSON readers round numbers above 2^53.
    QJsonObject json{{"seed", record.seed ? QString::number(*record.seed) : QJsonValue()},
                     {"cfg", or_null(record.cfg)}};
    const auto add = [&](const auto& keys) {
        for (const auto& key : keys)
            if (everything || key.setting)
                json.insert(key.name, or_null(record.*key.member));
    };
    add(text_keys);
    add(whole_keys);
    return json;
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
            .noise = "torch-cpu"};
}

QJsonObject settings_json(const PictureRecord& record) {
    return to_json(record, false);
}

QByteArray write_record(const PictureRecord& record) {
    QJsonObject json = to_json(record, true);
    json.insert("version", record_version);
    return QJsonDocument(json).toJson(QJsonDocument::Compact);
}

std::optional<PictureRecord> read_record(const QByteArray& text) {
    const QJsonObject json = QJsonDocument::fromJson(text).object();
    if (!json["version"].isDouble())
        return {};
    PictureRecord record;
    for (const auto& key : text_keys)
        if (json[key.name].isString())
            record.*key.member = json[key.name].toString();
    for (const auto& key : whole_keys)
        if (const int value = json[key.name].toInt(-1); value >= 0)
            record.*key.member = value;
    if (json["cfg"].isDouble())
        record.cfg = json["cfg"].toDouble();
    record.seed = read_whole(json["seed"].toString());
    return record;
}

Restored restore_settings(const PictureRecord& record, Settings settings) {
    QStringList left_out;
    const auto text = [](const std::optional<QString>& value, std::string& into) {
        if (value)
            into = value->toStdString();
    };
    const auto number = [&](const char* name, const auto& value, auto& into, double least, double most) {
        if (value && *value >= least && *value <= most)
            into = *value;
        else if (value)
            left_out << QString("%1 %2").arg(name).arg(*value);
    };
    text(record.prompt, settings.prompt);
    text(record.negative, settings.negative);
    settings.seed = record.seed.value_or(settings.seed);
    number("steps", record.steps, settings.steps, 1, Settings::max_steps);
    number("guidance", record.cfg, settings.cfg, 0, Settings::max_cfg);
    number("width", record.width, settings.width, Settings::min_side, Settings::max_side);
    number("height", record.height, settings.height, Settings::min_side, Settings::max_side);
    number("clip skip", record.clip_skip, settings.clip_skip, 1, Settings::max_clip_skip);
    try {
        if (record.sampler)
            settings.sampler = parse_sampling(record.sampler, {}).sampler;
    } catch (const Error&) {
        left_out << "the sampler " + *record.sampler;
    }
    try {
        if (const std::string schedule = parse_sampling({}, record.schedule).schedule; !schedule.empty())
            settings.schedule = schedule;
    } catch (const Error&) {
        left_out << "the schedule " + *record.schedule;
    }
    return {std::move(settings), left_out};
}

} // namespace tintype
