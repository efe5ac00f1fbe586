#pragma once

#include "render/models/flow/joint_transformer.h"

namespace tintype::flux1 {

/// The defaults are those of dev.
struct Config {
    flow::JointShape shape{.width = 3072, .hidden = 12288, .rotary = {{16, 56, 56}, 10000}, .bias = nn::Bias::yes};
    flow::Transformer::Fittings fittings{
        .latent_channels = 16, .text_width = 4096, .pooled_width = 768, .told_guidance = true};
    std::size_t double_blocks = 19;
    std::size_t single_blocks = 38;

    static Config of(const nn::StoredSource& source);
};

/// Each block has a modulation of its own, which reads the pooled text and, in dev, the guidance.
class Transformer final : public flow::JointTransformer {
public:
    Transformer(nn::Source& source, const Config& config);

    Tensor embed_levels(FedGraph& graph, std::span<const double> sigmas, const flow::Text& text,
                        double guidance) const override;

private:
    flow::Position text_position(int /*token*/) const override { return {}; }

    flow::Embedder time_, pooled_;
    std::optional<flow::Embedder> guidance_;
};

} // namespace tintype::flux1
