#include "app/cli/commands.h"

#include "app/cli/console.h"
#include "app/pictures/picture_file.h"
#include "app/studio/picture_parts.h"
#include "app/support/text.h"
#include "render/weights/layout.h"
#include "render/weights/model_files.h"

#include <QJsonArray>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace tintype::cli {
namespace {

/// The order in which people read them; JSON objects have none.
constexpr const char* keys[] = {"kind",  "app", "name",    "family",   "missing", "prompt", "negative",  "seed",
                                "steps", "cfg", "sampler", "schedule", "width",   "height", "clip_skip", "model"};
/// Shown only where they say something.
constexpr const char* further_keys[] = {"made_by",
                                        "weighting",
                                        "noise",
                                        "guidance_rescale",
                                        "step_seed_offset",
                                        "variation_seed",
                                        "variation_strength",
                                        "prompt_template",
                                        "negative_template",
                                        "loras",
                                        "vae",
                                        "text_encoders",
                                        "embeddings",
                                        "prediction",
                                        "image",
                                        "strength",
                                        "mask",
                                        "extend",
                                        "references",
                                        "controls",
                                        "hires",
                                        "upscaler",
                                        "tile",
                                        "dpi",
                                        "faster",
                                        "title",
                                        "lineage",
                                        "quantisation",
                                        "triggers",
                                        "unsupported"};

QJsonValue verdict_json(const PictureRecord& record) {
    if (!record.has_settings())
        return {};
    ModelFinder finder(load_preferences());
    const Verdict verdict = restore_picture(record, model_of(record, finder), finder).verdict;
    return QJsonObject{{"same", QJsonArray::fromStringList(verdict.same)},
                       {"different", QJsonArray::fromStringList(verdict.different)},
                       {"missing", QJsonArray::fromStringList(verdict.missing)}};
}

QJsonObject picture_json(const PictureRecord& record) {
    QJsonObject json = settings_json(record);
    const QJsonValue made_by = record.app ? *record.app : QJsonValue();
    json.insert("kind", "picture");
    json.insert("app", record.from_parameters ? "A1111" : made_by);
    json.insert("made_by", made_by);
    json.insert("pixel_size", QJsonArray{record.pixel_size.width(), record.pixel_size.height()});
    json.insert("unused", unused_json(record));
    json.insert("verdict", verdict_json(record));
    return json;
}

QJsonValue unless_empty(const QString& text) {
    return text.isEmpty() ? QJsonValue() : text;
}

/// Empty where only drawing can tell, as for most files of Stable Diffusion 2.
QString prediction_of(const LibraryEntry& entry, const ModelFiles& files) {
    if (entry.is_model() && transformer_of(entry.info.family))
        return "flow";
    if (!entry.is_model() || !entry.parts.prediction.empty())
        return to_qt(entry.parts.prediction);
    const nlohmann::json scheduler = *assemble_checkpoint(files).scheduler;
    const nlohmann::json stated = scheduler.value("prediction_type", nlohmann::json());
    if (stated == "v_prediction")
        return scheduler.value("rescale_betas_zero_snr", nlohmann::json()) == true ? "v-ztsnr" : "v";
    const bool usual = entry.info.family == "sd1" || entry.info.family == "sdxl";
    return stated == "epsilon" || (stated.is_null() && usual) ? "epsilon" : "";
}

/// The type of eight bits or fewer that holds the most bytes; empty if there is none.
QString quantisation_of(const ModelFiles& files) {
    std::map<DType, std::size_t> bytes;
    for (const auto& [name, tensor] : files.tensors)
        if (tensor.dtype && !tensor.bytes.empty() && size_of(*tensor.dtype) < 2 * block_of(*tensor.dtype))
            bytes[*tensor.dtype] += tensor.bytes.size();
    const auto most = std::ranges::max_element(bytes, {}, &std::pair<const DType, std::size_t>::second);
    return most == bytes.end() ? QString() : to_qt(name_of(most->first));
}

QJsonObject model_json(const LibraryEntry& entry) {
    const ModelInfo& model = entry.info;
    const ModelFiles files = open_model_files(model.path);
    QJsonArray missing;
    for (const std::string& part : model.missing)
        missing << to_qt(part);
    QJsonArray encoders;
    for (const TextEncoderType& type : model.text_encoders)
        encoders << to_qt(type.label());
    return {{"kind", to_qt(model.kind)},
            {"name", to_qt(model.name)},
            {"family", unless_empty(to_qt(model.family))},
            {"missing", missing},
            {"text_encoders", encoders},
            {"title", unless_empty(entry.title)},
            {"lineage", unless_empty(entry.lineage)},
            {"prediction", unless_empty(prediction_of(entry, files))},
            {"quantisation", unless_empty(quantisation_of(files))},
            {"triggers", QJsonArray::fromStringList(entry.triggers)},
            {"unsupported", unless_empty(to_qt(model.unsupported))}};
}

QString plain_text(const QJsonValue& value) {
    if (value.isNull())
        return "unknown";
    if (value.isObject() && !value["name"].isString()) // A second pass.
        return "x" + plain_text(value["scale"].toDouble(1));
    if (value.isObject())
        return plain_text(value["name"]) + (value["weight"].isDouble() ? ':' + plain_text(value["weight"]) : QString());
    if (value.isArray()) {
        QStringList items;
        for (const QJsonValue item : value.toArray())
            items << plain_text(item);
        return items.isEmpty() ? "nothing" : items.join(", ");
    }
    // The text comes from a stranger's file, and must not steer the terminal.
    QString text = value.toVariant().toString();
    for (QChar& c : text)
        if (c != '\n' && c.category() == QChar::Other_Control)
            c = ' ';
    return text;
}

void print_row(const QString& key, QString text) {
    constexpr int column = 11;
    print((key + ' ').leftJustified(column) + text.replace('\n', '\n' + QString(column, ' ')));
}

} // namespace

int inspect(const Arguments& arguments) {
    const std::filesystem::path path = path_from_utf8(*arguments.file);
    const std::optional record = read_picture_record(path);
    const QJsonObject json = record ? picture_json(*record) : model_json(read_entry(path));
    if (arguments.json) {
        print(json);
        return 0;
    }
    for (const char* key : keys)
        if (json.contains(key))
            print_row(key, plain_text(json[key]));
    for (const char* key : further_keys)
        if (const QString text = plain_text(json[key]); !json[key].isNull() && json.contains(key) && text != "0" &&
                                                        json[key] != QJsonValue(QJsonArray()) &&
                                                        json[key] != json["app"])
            print_row(key, text);
    for (const char* list : {"same", "different", "missing"})
        if (const QJsonArray phrases = json["verdict"][list].toArray(); !phrases.isEmpty())
            print_row(list, plain_text(QJsonValue(phrases).toVariant().toStringList().join(
                                list == std::string_view("same") ? ", " : "\n")));
    return 0;
}

} // namespace tintype::cli
