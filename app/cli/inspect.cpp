#include "app/cli/commands.h"

#include "app/cli/console.h"
#include "app/pictures/picture_file.h"
#include "app/support/text.h"
#include "render/weights/model_info.h"

#include <QJsonArray>

namespace tintype::cli {
namespace {

/// The order in which people read them; JSON objects have none.
constexpr const char* keys[] = {"kind",  "app", "name",    "family",   "missing", "prompt", "negative",  "seed",
                                "steps", "cfg", "sampler", "schedule", "width",   "height", "clip_skip", "model"};

QJsonObject picture_json(const PictureRecord& record) {
    QJsonObject json = settings_json(record);
    json.insert("kind", "picture");
    json.insert("app", record.app ? *record.app : QJsonValue());
    return json;
}

QJsonObject model_json(const ModelInfo& model) {
    QJsonArray missing;
    for (const std::string& part : model.missing)
        missing << to_qt(part);
    return {{"kind", to_qt(model.kind)},
            {"name", to_qt(model.name)},
            {"family", model.family.empty() ? QJsonValue() : to_qt(model.family)},
            {"missing", missing}};
}

QString plain_text(const QJsonValue& value) {
    if (value.isNull())
        return "unknown";
    if (value.isArray())
        return value.toArray().isEmpty() ? "nothing" : value.toVariant().toStringList().join(", ");
    // The text comes from a stranger's file, and must not steer the terminal.
    QString text = value.toVariant().toString();
    for (QChar& c : text)
        if (c != '\n' && c.category() == QChar::Other_Control)
            c = ' ';
    return text;
}

} // namespace

int inspect(const Arguments& arguments) {
    const std::filesystem::path path = path_from_utf8(*arguments.file);
    const std::optional record = read_picture_record(path);
    const QJsonObject json = record ? picture_json(*record) : model_json(describe_model(path));
    if (arguments.json) {
        print(json);
        return 0;
    }
    constexpr int column = 11;
    for (const char* key : keys)
        if (json.contains(key))
            print(QString(key).leftJustified(column) +
                  plain_text(json[key]).replace('\n', '\n' + QString(column, ' ')));
    return 0;
}

} // namespace tintype::cli
