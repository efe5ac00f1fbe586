#pragma once

#include "app/jobs/job.h"

namespace tintype {

/// The pictures that a run's settings name.
struct Gathered {
    Settings settings;
    GivenPictures pictures;
    QMap<QString, FileFacts> files;

    /// Whether other settings would be given the same.
    bool serves(const Settings& other) const;
};

bool names_pictures(const Settings& settings);

/// Loads them, and keeps a copy of each file. Throws.
std::shared_ptr<const Gathered> gather_pictures(const Settings& settings);

} // namespace tintype
