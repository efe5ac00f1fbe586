#pragma once

#include "render/weights/checkpoint.h"

#include <string_view>

namespace tintype {

/// What can be told of a model without running it.
struct Evidence {
    const Checkpoint& checkpoint;
    std::string names;           ///< The file's, a slash, and the title in its metadata.
    const nlohmann::json& index; ///< A folder's model_index.json, or an empty object.

    /// In any letter case, with underscores for hyphens and spaces.
    bool mentions(std::string_view part) const;
    /// The same, and ending where a word does: "v21TurboDPM" says "turbo", and "turbot" does not.
    /// Nor does "1024steps" say "4steps".
    bool says(std::string_view word) const;
    /// As in "4step"; 0 if it does not say.
    int stated_steps() const;

    bool denoiser_has(std::string_view tensor) const { return checkpoint.denoiser.tensors.contains(tensor); }
    bool scheduler_has(const char* key, const nlohmann::json& value) const;
};

/// Settings, and which models they suit.
struct Recipe {
    bool (*suits)(const Evidence&); ///< Null for all.
    int side;                       ///< 0 for the family's.
    int steps;
    double cfg;
    const char* sampler;
    const char* schedule;
};

} // namespace tintype
