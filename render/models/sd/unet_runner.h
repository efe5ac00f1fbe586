#pragma once

#include "render/models/model.h"
#include "render/models/sd/time_inputs.h"
#include "render/models/sd/unet_step.h"

namespace tintype::sd {

/// A batch of prompts on a device, as the UNet's cross-attention reads them.
struct ProjectedPrompts {
    /// text: the text encoder's output, equally many rows for each prompt, of which `token_counts` count.
    ProjectedPrompts(Residency& residency, const UNet& unet, std::span<const float> text,
                     std::span<const std::int32_t> token_counts, const std::stop_token& stop = {});

    int batch() const { return static_cast<int>(lengths.size()); }

    Array keys;
    std::vector<std::int32_t> lengths;
};

/// The UNet on a device, ready for one batch of prompts, one size of latent and one list of timesteps.
/// Where the batch does not fit, or would crowd out weights, it is split: the prompts take turns.
class UNetRunner {
public:
    /// There is a control picture for each of the UNet's ControlNets, as in Guides, or none to leave them all out.
    /// They start at full strength. `ever` has the shortcuts that any call will take.
    UNetRunner(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
               const TimeInputs& times, const std::stop_token& stop = {},
               std::span<const std::vector<float>> control_pictures = {}, Shortcuts ever = {});

    /// Sets each ControlNet's strength, and the shortcuts of the calls that follow. A ControlNet at 0 is planned out of
    /// the step, and then costs nothing. A shallow call must follow a whole one.
    void prepare(const std::vector<float>& strengths, Shortcuts shortcuts, const std::stop_token& stop = {});

    /// From the planes of the network's input, to those of its output for each prompt, or unguided for the first.
    std::vector<float> operator()(std::span<const float> latent, std::size_t timestep_index,
                                  const std::stop_token& stop = {});

private:
    int prompt_count() const { return shortcuts_.unguided ? 1 : prompts_.batch(); }
    void load(const std::stop_token& stop);
    Executable load(const StepGraph& graph, const std::stop_token& stop);
    void write_steering(const Executable& executable) const;
    void select(const Executable& executable, std::size_t timestep_index, int first_prompt) const;

    Residency& residency_;
    ProjectedPrompts prompts_;
    Array times_;
    StepPlan plan_;
    std::vector<Array> hints_;
    std::vector<float> strengths_; ///< As the executables have them.
    Shortcuts shortcuts_;
    std::optional<Array> deep_; ///< Of the last whole call, for each prompt.
    std::optional<Executable> whole_, shallow_;
};

/// What those two would run for calls with these shortcuts. Of `latents`, the batch, the height and the width count.
std::vector<Pass> unet_passes(Residency& residency, const UNet& unet, const Shape& latents, int tokens,
                              std::span<const Shortcuts> calls);

} // namespace tintype::sd
