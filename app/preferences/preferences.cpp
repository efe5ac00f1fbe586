#include "app/preferences/preferences.h"

#include "app/preferences/folders.h"
#include "app/support/text.h"
#include "backends/platform/install.h"

#include <QSettings>

namespace tintype {
namespace {

constexpr int preferences_version = 1;
constexpr qsizetype max_recent_models = 10;

void each_preference(const auto& visit) {
    visit("pictures_folder", &Preferences::pictures_folder);
    visit("picture_format", &Preferences::picture_format);
    visit("theme", &Preferences::theme);
    visit("last_model", &Preferences::last_model);
    visit("recent_models", &Preferences::recent_models);
    visit("device", &Preferences::device);
    visit("file_names", &Preferences::file_names);
    visit("memory_limit", &Preferences::memory_limit);
    visit("previews", &Preferences::previews);
    visit("free_memory_on_pause", &Preferences::free_memory_on_pause);
    visit("notify", &Preferences::notify);
    visit("gallery_folders", &Preferences::gallery_folders);
    visit("models_folder", &Preferences::models_folder);
    visit("model_places", &Preferences::model_places);
    visit("wildcards_folder", &Preferences::wildcards_folder);
    visit("declined_places", &Preferences::declined_places);
    visit("check_for_releases", &Preferences::check_for_releases);
}

Preferences read(const QSettings& file) {
    Preferences preferences;
    each_preference([&]<class Value>(const char* key, Value Preferences::* member) {
        preferences.*member = qvariant_cast<Value>(file.value(key, preferences.*member));
    });
    return preferences;
}

} // namespace

std::filesystem::path Preferences::pictures() const {
    return pictures_folder.isEmpty() ? folders::default_pictures() : path_from_qt(pictures_folder);
}

std::filesystem::path Preferences::models() const {
    return models_folder.isEmpty() ? folders::models() : path_from_qt(models_folder);
}

std::filesystem::path Preferences::wildcards() const {
    return wildcards_folder.isEmpty() ? folders::wildcards() : path_from_qt(wildcards_folder);
}

PictureFormat Preferences::format() const {
    return format_of_extension(picture_format).value_or(PictureFormat::png);
}

void Preferences::remember_model(const std::filesystem::path& model) {
    last_model = model == install::starter_model() ? QString() : path_to_qt(model);
    if (last_model.isEmpty())
        return;
    recent_models.removeAll(last_model);
    recent_models.prepend(last_model);
    recent_models = recent_models.mid(0, max_recent_models);
}

Preferences load_preferences() {
    return read(QSettings(path_to_qt(folders::preferences_file()), QSettings::IniFormat));
}

Preferences change_preferences(const PreferenceChange& change) {
    QSettings file(path_to_qt(folders::preferences_file()), QSettings::IniFormat);
    const Preferences before = read(file);
    Preferences after = before;
    change(after);
    if (after == before)
        return after;

    file.setValue("version", std::max(preferences_version, file.value("version").toInt()));
    each_preference([&](const char* key, auto member) {
        if (after.*member != before.*member)
            file.setValue(key, after.*member);
    });
    file.sync();
    if (file.status() == QSettings::AccessError)
        throw failure("The preferences could not be written to " + quoted_path(folders::preferences_file()) + '.',
                      "Check that the folder is writable and its disk has room.");
    return after;
}

} // namespace tintype
