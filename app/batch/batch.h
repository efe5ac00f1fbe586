#pragma once

#include "app/batch/axis.h"
#include "app/jobs/job.h"
#include "app/library/library.h"

namespace tintype {

class ModelFinder;

/// What the user asked for. The prompts may hold choices and wildcards, and the parts may be names in the library.
struct Batch {
    Settings settings;
    std::string model_name;
    int count = 1;             ///< Pictures of each prompt, combination and cell.
    bool draw_choices = false; ///< One draw a picture, from its seed, in place of every combination.
    QString prompt_list;       ///< Unless it is blank, it takes the place of the prompt in the settings.
    Axis across;
    Axis down;
    std::filesystem::path wildcards; ///< Empty for the usual folder.
    bool size_follows_picture =
        false; ///< That to start from, or to follow; unless a list or a grid gives another size.

    bool operator==(const Batch&) const = default;
};

/// The stored form, which docs/batches.md describes.
QJsonObject to_stored(const Batch& batch);
/// Reads the keys that it knows, of any version.
Batch batch_from_stored(const QJsonObject& stored);

/// Fills runs, title, sheet, recipe and warnings. It reads wildcard files and models, so the window calls it in the
/// background. Throws bad_input.
Job expand(const Batch& batch, ModelFinder& models);
/// Without a library, it reads one.
Job expand(const Batch& batch, const Preferences& preferences, LibraryPtr library = {});

struct Forecast {
    int count = 0;
    bool has_choices = false;
    std::vector<Run> first; ///< One picture each.
    QStringList warnings;   ///< About those.
    /// As much drawing as the batch, in few runs, for Pace::estimate.
    Job work;
};

/// The same checks, and how many pictures, with the first few, without expanding the rest.
Forecast forecast(const Batch& batch, ModelFinder& models, int first);
Forecast forecast(const Batch& batch, const Preferences& preferences, int first, LibraryPtr library = {});

} // namespace tintype
