#include "app/library/models.h"

#include "app/preferences/folders.h"
#include "app/support/text.h"
#include "backends/platform/install.h"

#include <QDir>
#include <QFileInfo>

#include <algorithm>

namespace tintype {
namespace {

/// Deep enough for another app's tree linked in, and an end to links that loop.
constexpr int max_depth = 6;

void collect(const QDir& folder, int depth, QFileInfoList& found) {
    const auto filters = QDir::AllDirs | QDir::Files | QDir::NoDotAndDotDot;
    for (const QFileInfo& entry : folder.entryInfoList({"*.safetensors"}, filters, QDir::Name | QDir::IgnoreCase)) {
        if (entry.isFile() || QDir(entry.filePath()).exists("model_index.json"))
            found << entry;
        else if (depth < max_depth)
            collect(entry.filePath(), depth + 1, found);
    }
}

} // namespace

std::vector<KnownModel> known_models(const Preferences& preferences) {
    QFileInfoList candidates{QFileInfo(path_to_qt(install::starter_model()))};
    collect(path_to_qt(folders::models()), 1, candidates);
    for (const QString& recent : preferences.recent_models)
        candidates << QFileInfo(recent);

    std::vector<KnownModel> models;
    QStringList seen;
    for (const QFileInfo& candidate : candidates) {
        if (!candidate.exists() || seen.contains(candidate.canonicalFilePath()))
            continue;
        seen << candidate.canonicalFilePath();
        const std::filesystem::path path = path_from_qt(candidate.filePath());
        try {
            if (const ModelInfo info = describe_model(path); info.kind == "checkpoint")
                models.push_back({to_qt(info.name), path});
        } catch (const Error&) {
            models.push_back({candidate.isDir() ? candidate.fileName() : candidate.completeBaseName(), path});
        }
    }
    return models;
}

std::filesystem::path model_named(const QString& name, const Preferences& preferences) {
    std::vector<KnownModel> models = known_models(preferences);
    QStringList names;
    for (const KnownModel& model : models)
        names << model.name;
    std::erase_if(models, [&](const KnownModel& model) {
        return model.name.compare(name, Qt::CaseInsensitive) != 0 && path_to_qt(model.path.filename()) != name;
    });
    if (models.empty())
        throw bad_input("There is no model " + in_quotes(name.toStdString()) + '.',
                        "Give its path, or put it in " + quoted_path(folders::models()) +
                            ". Known models: " + names.join(", ").toStdString() + '.');
    // A copy of the starter under its own name must not make "starter" unusable.
    if (models.size() > 1 && models[0].path != install::starter_model())
        throw bad_input(in_quotes(name.toStdString()) + " names both " + quoted_path(models[0].path) + " and " +
                            quoted_path(models[1].path) + '.',
                        "Give the path of the one you mean.");
    return models[0].path;
}

std::filesystem::path find_model(const QString& path_or_name, const Preferences& preferences) {
    // A folder of pictures that happens to have a model's name must not hide the model.
    const QFileInfo info(path_or_name);
    const bool is_path = info.isFile() || info.fileName() != path_or_name ||
                         !QDir(path_or_name).entryList({"*.json", "*.safetensors", "unet"}).isEmpty();
    return is_path ? path_from_qt(path_or_name) : model_named(path_or_name, preferences);
}

ModelInfo open_model(const std::filesystem::path& path) {
    const ModelInfo model = describe_model(std::filesystem::absolute(path));
    require_drawable(model);
    return model;
}

UsualModel usual_model(const Preferences& preferences) {
    if (preferences.last_model.isEmpty())
        return {install::starter_model(), {}};
    if (QFileInfo::exists(preferences.last_model))
        return {path_from_qt(preferences.last_model), {}};
    return {install::starter_model(), "The last model used, " + in_quotes(preferences.last_model.toStdString()) +
                                          ", is no longer there. The starter takes its place."};
}

} // namespace tintype
