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
    Shortcuts ever;           ///< Those that some step takes.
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

/// For so many prompts together, or for one at a time where those do not fit, or would crowd out weights.
std::shared_ptr<const StepGraph> whole_step(Residency& residency, const StepPlan& plan, int prompts);

} // namespace tintype::sd
