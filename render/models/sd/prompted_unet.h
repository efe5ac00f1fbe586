#pragma once

#include "render/models/sd/prompt_batch.h"
#include "render/models/sd/stable_diffusion.h"

namespace tintype::sd {

/// The batch is the prompt alone, or the prompt and then the negative.
class PromptedUNet final : public Prompted {
public:
    PromptedUNet(const StableDiffusion& model, Residency& residency, const Settings& settings,
                 const std::stop_token& stop);

    /// What making one and calling its denoiser would run. Embeddings and a prompt's later texts are not counted.
    static std::vector<Pass> passes(const StableDiffusion& model, Residency& residency, const Settings& settings);

    bool serves(const Settings& settings) const override;
    Denoise denoiser(Residency& residency, const Settings& settings, std::span<const double> sigmas,
                     const std::stop_token& stop, const Guides& guides) const override;

private:
    const StableDiffusion& model_;
    Settings read_with_;
    std::shared_ptr<PromptBatch> prompts_;
};

} // namespace tintype::sd
