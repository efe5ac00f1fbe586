#pragma once

#include "render/models/sd/unet.h"
#include "render/models/shortcuts.h"
#include "render/plan/residency.h"

namespace tintype::sd {

/// What the graphs of a picture's steps have in common.
struct StepPlan {
    const UNet* unet;
    int height, width;        ///< Of the latent.
    Shape times, keys;        ///< As projected, for all the prompts.
    std::vector<bool> steers; ///< For each ControlNet.
    Shortcuts ever;           ///< Whether any step is rough, or shallow.
};

/// One call of the UNet, on some of the prompts. If any step is shallow, a whole one also gives its deep features.
struct StepGraph : Graph {
    /// Then come a hint and a strength for each ControlNet that steers, and last a shallow call's deep features.
    enum Input : std::uint8_t { latent, time_rows, times, keys, lengths, steering };
    enum Output : std::uint8_t { prediction, deep_features };

    /// It is shallow if it is given the whole one.
    StepGraph(DType dtype, const StepPlan& plan, int prompts, const StepGraph* whole = nullptr);

    int batch;
    Shape deep;
};

/// The calls for so many prompts together, or for one at a time where those do not fit, or would crowd out weights.
struct Steps {
    static Steps chosen(Residency& residency, const StepPlan& plan, int prompts);

    std::shared_ptr<const StepGraph> whole;
    std::shared_ptr<const StepGraph> shallow{}; ///< Null if no step is.
    std::uint64_t shallow_bytes = 0;            ///< What it and the deep features hold while the whole one runs.
};

} // namespace tintype::sd
