#pragma once

#include "render/models/upscale/upscaler.h"
#include "render/nn/layers.h"

namespace tintype::upscale {

/// ESRGAN's network: residuals in residual dense blocks.
class Rrdb final : public Upscaler {
public:
    /// The defaults are those of the usual models.
    struct Config {
        int scale = 4;
        int folding = 1;
        int channels = 64;
        int growth = 32;
        std::size_t blocks = 23;
    };

    Rrdb(nn::Source& source, const Config& config);

    Fittings fittings() const override { return {config_.scale, config_.folding}; }
    Tensor operator()(FedGraph& graph, Tensor x) const override;

private:
    /// Each layer reads the block's input and all the layers before it.
    struct DenseBlock {
        DenseBlock(const nn::Parameters& parameters, const Config& config);
        Tensor operator()(Tensor x) const;

        std::vector<nn::Conv> growing;
        nn::Conv last;
    };

    Rrdb(const Config& config, nn::Source&& scaled);

    Config config_;
    nn::Conv first_;
    std::vector<std::array<DenseBlock, 3>> blocks_;
    nn::Conv after_blocks_;
    std::vector<nn::Conv> doublings_;
    nn::Conv fine_, last_;
};

} // namespace tintype::upscale
