#pragma once

#include "render/models/sd/controlnet.h"

namespace tintype::sd {

/// The denoising network, in three parts by how often their inputs change. Its ControlNets are part of all three, so
/// what they add to its skips never leaves the device.
class UNet {
public:
    struct Attached {
        std::shared_ptr<const ControlNet> network;
        int mode = 0; ///< Of a union.
    };

    /// What one ControlNet is given in a step. Without a hint it is left out.
    struct Steering {
        Tensor hint;
        Tensor strength; ///< One row, of that value throughout, as wide as the widest skip.
    };

    struct Outputs {
        Tensor prediction;
        Tensor deep; ///< What the last two blocks were given from below.
    };

    UNet(const nn::Parameters& parameters, const UNetConfig& config);

    const UNetConfig& config() const { return trunk_.config(); }
    bool fits(const ControlNet& network) const;
    void attach(Attached control) { controls_.push_back(std::move(control)); }
    std::span<const Attached> controls() const { return controls_; }

    /// Per prompt: from the text encoder's output to every block's keys and values.
    Tensor project_prompt(Tensor text) const;
    /// Per schedule: from TimeRows, of which the last two may be absent, to every block's bias. There are mode rows for
    /// each ControlNet, absent unless it is a union.
    Tensor project_time(Tensor time, Tensor guidance, Tensor added, std::span<const Tensor> modes = {}) const;
    /// Per step, from one latent to a prediction for each prompt. time: one of those rows for each. Given an earlier
    /// call's deep features, it runs only the blocks outside them, as in DeepCache (Ma et al., 2023).
    Outputs operator()(Tensor latent, Tensor time, const PromptKeys& prompt, std::span<const Steering> steering = {},
                       Tensor deep = {}) const;

private:
    void steer(std::vector<Tensor>& skips, Tensor latent, Tensor time, const PromptKeys& prompt,
               std::span<const Steering> steering, Trunk::Reach reach) const;
    /// From the middle to the deep features.
    Tensor rise(std::vector<Tensor>& skips, Tensor time, const PromptKeys& prompt) const;

    Trunk trunk_;
    std::vector<Trunk::Level> up_;
    nn::GroupNorm norm_out_;
    nn::Conv conv_out_;
    std::vector<Attached> controls_;
};

} // namespace tintype::sd
