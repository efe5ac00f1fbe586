#pragma once

#include "render/models/flow/joint_transformer.h"

namespace tintype::flux2 {

/// The defaults are those of klein 4B.
struct Config {
    flow::JointShape shape{.width = 3072, .hidden = 9216, .rotary = {{32, 32, 32, 32}, 2000}, .bias = nn::Bias::no};
    flow::Transformer::Fittings fittings{.latent_channels = 32, .text_width = 7680, .reads_references = true};
    std::size_t double_blocks = 5;
    std::size_t single_blocks = 20;

    static Config of(const nn::StoredSource& source);
};

/// All blocks of a kind share one modulation, and the feed-forward layers are gated.
class Transformer final : public flow::JointTransformer {
public:
    Transformer(nn::Source& source, const Config& config);

    Tensor embed_levels(FedGraph& graph, std::span<const double> sigmas, const flow::Text& /*text*/,
                        double /*guidance*/) const override {
        return time_(graph, sigmas);
    }

private:
    flow::Position text_position(int token) const override { return {0, 0, 0, token}; }

    flow::Embedder time_;
};

} // namespace tintype::flux2
