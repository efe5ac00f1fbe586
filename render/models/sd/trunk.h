#pragma once

#include "render/models/sd/transformer.h"

namespace tintype::sd {

struct Embedder {
    Embedder(const nn::Parameters& p, int in, int out)
        : linear1(p / "linear_1", in, out), linear2(p / "linear_2", out, out) {}
    Tensor operator()(Tensor x) const { return linear2(silu(linear1(x))); }

    nn::Linear linear1, linear2;
};

/// A UNet's way down and its middle, which a ControlNet has too, and what all the blocks read of the time and prompt.
class Trunk {
public:
    /// A shallow call gives only this many skips.
    enum class Reach : std::uint8_t { whole, shallow };
    static constexpr std::size_t shallow_skips = 2;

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

    Trunk(const nn::Parameters& parameters, const UNetConfig& config);
    /// A further block, whose share of the time and the prompt is then projected with the rest.
    Block make_block(const nn::Parameters& parameters, std::size_t index, int in, const UNetConfig::Block& shape);

    const UNetConfig& config() const { return config_; }
    /// Of each tensor that operator() gives.
    const std::vector<int>& output_channels() const { return output_channels_; }

    const nn::Projections& prompt_projections() const { return prompt_projections_; }
    const nn::Projections& time_projections() const { return time_projections_; }
    /// From TimeRows, of which the last two may be absent.
    Tensor embed_time(Tensor time, Tensor guidance, Tensor added) const;

    /// Each skip, and last the middle's output, for each prompt. The latent is one sample for them all, as is the
    /// optional hint, which joins it after the first layer.
    std::vector<Tensor> operator()(Tensor latent, Tensor hint, Tensor time, const PromptKeys& prompt,
                                   Reach reach) const;

private:
    UNetConfig config_;
    Embedder time_;
    std::optional<nn::Linear> guidance_;
    std::optional<Embedder> added_;
    nn::Projections time_projections_;
    nn::Projections prompt_projections_;
    nn::Conv conv_in_;
    std::vector<Level> down_;
    std::vector<Block> middle_;
    std::vector<int> output_channels_;
};

} // namespace tintype::sd
