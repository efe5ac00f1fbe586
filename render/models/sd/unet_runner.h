#pragma once

#include "render/models/model.h"
#include "render/models/sd/time_inputs.h"
#include "render/models/sd/unet.h"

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
    /// They start at full strength.
    UNetRunner(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
               const TimeInputs& times, const std::stop_token& stop = {},
               std::span<const std::vector<float>> control_pictures = {});

    /// Sets each ControlNet's strength. One at 0 is planned out of the step, and then costs nothing.
    void steer(const std::vector<float>& strengths, const std::stop_token& stop = {});

    /// From the planes of one input for each prompt, to those of the network's output.
    std::vector<float> operator()(std::span<const float> latents, std::size_t timestep_index,
                                  const std::stop_token& stop = {});

private:
    void load(const std::vector<bool>& steering, const std::stop_token& stop);
    bool is_split() const;
    void select_times(std::size_t timestep_index, int first_prompt);
    std::vector<float> run(std::span<const float> latents, const std::stop_token& stop);

    Residency& residency_;
    const UNet& unet_;
    int height_, width_;
    ProjectedPrompts prompts_;
    Array times_;
    std::vector<Array> hints_;
    std::vector<float> strengths_; ///< As the executable has them.
    std::optional<Executable> executable_;
};

/// What those two would run for so many calls. Of `latents`, the batch, the height and the width count.
std::vector<Pass> unet_passes(Residency& residency, const UNet& unet, const Shape& latents, int tokens, int calls);

} // namespace tintype::sd
