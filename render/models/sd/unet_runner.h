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
    UNetRunner(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
               const TimeInputs& times, const std::stop_token& stop = {});

    /// From the planes of one latent for each prompt, to those of the network's output.
    std::vector<float> operator()(std::span<const float> latents, std::size_t timestep_index,
                                  const std::stop_token& stop = {});

private:
    bool is_split() const;
    void select_times(std::size_t timestep_index, int first_prompt);
    std::vector<float> run(std::span<const float> latents, const std::stop_token& stop);

    Device& device_;
    int channels_;
    bool times_per_prompt_;
    ProjectedPrompts prompts_;
    Executable executable_;
};

/// What those two would run for so many calls. Of `latents`, the batch, the height and the width count.
std::vector<Pass> unet_passes(Residency& residency, const UNet& unet, const Shape& latents, int tokens, int calls);

} // namespace tintype::sd
