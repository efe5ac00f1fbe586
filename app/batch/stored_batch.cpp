#include "app/batch/batch.h"

#include "app/support/stored_settings.h"
#include "app/support/text.h"

namespace tintype {
namespace {

constexpr int batch_version = 1;

QJsonObject stored_axis(const Axis& axis) {
    return {{"setting", axis.setting}, {"values", axis.values}};
}

Axis axis_from_stored(const QJsonValue& stored) {
    return {stored["setting"].toString(), stored["values"].toString()};
}

} // namespace

QJsonObject to_stored(const Batch& batch) {
    return {{"version", batch_version},
            {"settings", to_stored(batch.settings)},
            {"model_name", to_qt(batch.model_name)},
            {"count", batch.count},
            {"draw_choices", batch.draw_choices},
            {"prompt_list", batch.prompt_list},
            {"across", stored_axis(batch.across)},
            {"down", stored_axis(batch.down)},
            {"wildcards", path_to_qt(batch.wildcards)},
            {"size_follows_picture", batch.size_follows_picture}};
}

Batch batch_from_stored(const QJsonObject& stored) {
    return {.settings = settings_from_stored(stored["settings"].toObject()),
            .model_name = stored["model_name"].toString().toStdString(),
            .count = stored["count"].toInt(1),
            .draw_choices = stored["draw_choices"].toBool(),
            .prompt_list = stored["prompt_list"].toString(),
            .across = axis_from_stored(stored["across"]),
            .down = axis_from_stored(stored["down"]),
            .wildcards = path_from_qt(stored["wildcards"].toString()),
            .size_follows_picture = stored["size_follows_picture"].toBool()};
}

} // namespace tintype
