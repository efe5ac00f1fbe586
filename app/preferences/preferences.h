#pragma once

#include "app/pictures/format.h"

#include <QString>
#include <QStringList>

#include <filesystem>
#include <functional>

namespace tintype {

struct Preferences {
    QString pictures_folder; ///< Empty for the default, so that a portable folder can move.
    QString picture_format = "png";
    QString theme = "system";  ///< Or light, or dark.
    QString last_model;        ///< A path; empty for the starter.
    QStringList recent_models; ///< Paths, newest first.
    QString device;            ///< A DeviceEntry's key; empty for the automatic choice.
    QString file_names;        ///< A pattern such as "{date}-{seed}"; empty for the default.
    QString memory_limit;      ///< Such as "4G"; empty for what is free.
    bool previews = true;
    bool free_memory_on_pause = false;
    bool notify = true;              ///< When the queue ends.
    QStringList gallery_folders;     ///< Besides the pictures folder.
    QString models_folder;           ///< Where downloads go; empty for the default.
    QStringList model_places;        ///< Further folders and single files of models, which are used where they are.
    QString wildcards_folder;        ///< Empty for the default.
    QStringList declined_places;     ///< Other apps' model folders that are not to be offered again.
    bool check_for_releases = false; ///< At each start.

    std::filesystem::path pictures() const;
    std::filesystem::path models() const;
    std::filesystem::path wildcards() const;
    PictureFormat format() const;
    void remember_model(const std::filesystem::path& model);

    bool operator==(const Preferences&) const = default;
};

using PreferenceChange = std::function<void(Preferences&)>;

/// Whatever is missing or unreadable has its default.
Preferences load_preferences();

/// Applies a change to what is stored now, and keeps the keys of later releases. Throws if it cannot be written.
Preferences change_preferences(const PreferenceChange& change);

} // namespace tintype
