#pragma once

#include "render/models/flow/transformer.h"

namespace tintype::zimage {

/// The defaults are those of the published models.
struct Config {
    int width = 3840;
    int hidden = 10240;
    int time_hidden = 1024;
    int time_width = 256;
    int text_width = 2560;
    int latent_channels = 16;
    std::size_t layers = 30;
    std::size_t refiners = 2;
    float epsilon = 1e-5F;
    flow::Rotary rotary{{32, 48, 48}, 256};

    static Config of(const nn::StoredSource& source);
};

/// One stream for picture and text, each of which first passes through a few blocks of its own.
class Transformer final : public flow::Transformer {
public:
    Transformer(nn::Source& source, const Config& config);

    Fittings fittings() const override;
    const flow::Modulation& modulation() const override { return modulation_; }
    Tensor embed_text(FedGraph& graph, const flow::Text& text) const override;
    Tensor embed_levels(FedGraph& graph, std::span<const double> sigmas, const flow::Text& text,
                        double guidance) const override;
    Tensor operator()(const flow::Step& step) const override;

private:
    struct Surroundings {
        Tensor turns;
        Tensor modulation; ///< Absent for the text's own blocks.
        Tensor key_lengths;
    };

    /// Both of its layers stand between two norms.
    struct Block {
        Block(const nn::Parameters& parameters, const Config& config, flow::Modulation* modulation);
        Tensor operator()(Tensor x, const Surroundings& around) const;

        nn::RmsNorm before_attention, after_attention, before_feed, after_feed, norm_q, norm_k;
        nn::Linear qkv, out, widen, narrow;
        std::array<flow::Columns, 4> modulated{}; ///< The scale and the gate of each layer.
    };

    /// All but the blocks.
    Transformer(const nn::Parameters& parameters, const Config& config);

    Tensor turns(FedGraph& graph, std::span<const flow::Position> positions) const;

    Config config_;
    flow::Modulation modulation_;
    flow::Embedder time_;
    nn::RmsNorm text_norm_;
    nn::Linear text_in_, patches_in_, patches_out_;
    WeightPtr text_pad_, picture_pad_;
    flow::Columns last_scale_;
    std::vector<Block> text_blocks_, picture_blocks_, blocks_;
};

} // namespace tintype::zimage
