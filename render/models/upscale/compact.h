#pragma once

#include "render/models/upscale/upscaler.h"
#include "render/nn/layers.h"

namespace tintype::upscale {

/// Real-ESRGAN's compact network: a plain stack of convolutions, all at the picture's own size.
class Compact final : public Upscaler {
public:
    Compact(nn::StoredSource& source, int scale);

    Fittings fittings() const override { return {.scale = scale_, .unfolding = scale_, .adds_input = true}; }
    Tensor operator()(FedGraph& graph, Tensor x) const override;

private:
    struct Layer {
        nn::Conv conv;
        std::vector<float> slopes; ///< Of each channel below 0. The last layer has none.
    };

    int scale_;
    std::vector<Layer> layers_;
};

} // namespace tintype::upscale
