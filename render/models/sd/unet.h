#pragma once

#include "render/models/sd/transformer.h"

namespace tintype::sd {

/// The denoising network, in three parts by how often their inputs change.
class UNet {
public:
    UNet(const nn::Parameters& parameters, const UNetConfig& config);

    const UNetConfig& config() const { return config_; }

    /// Per prompt: from the text encoder's output to every block's keys and values.
    Tensor project_prompt(Tensor text) const { return prompt_projections_(text); }
    /// Per schedule: from sinusoids, a row for each timestep, to every block's bias.
    Tensor project_time(Tensor sinusoids) const;
    /// Per step. time: one of those rows for each sample.
    Tensor operator()(Tensor latent, Tensor time, const PromptKeys& prompt) const;

private:
    struct Block {
        nn::ResidualBlock residual;
        nn::Projections::Columns time_bias;
        std::optional<SpatialTransformer> transformer;

        Tensor operator()(Tensor x, Tensor time, const PromptKeys& prompt) const;
    };

    struct Level {
        std::vector<Block> blocks;
        std::optional<nn::Conv> resample;
    };

    Block make_block(const nn::Parameters& parameters, std::size_t index, int in, const UNetConfig::Level& level);

    UNetConfig config_;
    nn::Linear time1_;
    nn::Linear time2_;
    nn::Projections time_projections_;
    nn::Projections prompt_projections_;
    nn::Conv conv_in_;
    std::vector<Level> down_;
    std::vector<Block> middle_;
    std::vector<Level> up_;
    nn::GroupNorm norm_out_;
    nn::Conv conv_out_;
};

} // namespace tintype::sd
