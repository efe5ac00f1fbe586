#pragma once

#include "app/pictures/saving.h"
#include "render/weights/model_info.h"
#include "render/worker/messages.h"

namespace tintype {

/// One press of Generate: pictures that differ only in their seeds.
struct Job {
    static constexpr int max_count = 100'000;

    Settings settings; ///< Of the first picture.
    std::string model_name;
    int count = 1;
    message::DeviceChoice choice;
    Destination destination;

    /// The job of `pictures` pictures from picture `first` on. Picture i has seed + i.
    Job slice(int first, int pictures) const;
};

/// Throws bad_input unless the engine takes the settings of every picture.
void validate(const Job& job);

/// The settings that suit a model, with a random seed and no prompt.
Settings default_settings(const ModelInfo& model);

/// Below 2^32, so that other apps take it too.
std::uint64_t random_seed();

} // namespace tintype
