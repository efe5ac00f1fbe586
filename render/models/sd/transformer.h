#pragma once

#include "render/models/sd/unet_config.h"
#include "render/nn/layers.h"

namespace tintype::sd {

/// The prompt as cross-attention sees it.
struct PromptKeys {
    Tensor projected; ///< [batch, 1, tokens, every block's keys and values]
    Tensor lengths;   ///< [batch]: how many of those tokens count.

    Tensor for_each_prompt(Tensor x) const { return x.graph->repeat(x, lengths.shape().batch); }
};

/// Attention among a picture's pixels, and from them to the prompt.
class SpatialTransformer {
public:
    /// Adds its blocks' key and value layers to `prompt_projections`.
    SpatialTransformer(const nn::Parameters& parameters, const UNetConfig& config, const UNetConfig::Block& block,
                       nn::Projections& prompt_projections);

    /// x may be one sample for all the prompts. Whatever comes before the first of them is then done once.
    Tensor operator()(Tensor x, const PromptKeys& prompt) const;

private:
    struct PromptAttention {
        PromptAttention(const nn::Parameters& parameters, int channels, int context_width,
                        nn::Projections& prompt_projections);
        Tensor operator()(Tensor x, int head_count, const PromptKeys& prompt) const;

        nn::Linear q, out;
        nn::Projections::Columns kv;
    };

    struct SelfAttention {
        SelfAttention(const nn::Parameters& parameters, int channels);
        Tensor operator()(Tensor x, int head_count, const PromptKeys& prompt) const;

        nn::Linear qkv, out;
    };

    struct Block {
        Tensor operator()(Tensor x, int head_count, const PromptKeys& prompt) const;

        nn::LayerNorm norm1, norm2, norm3;
        std::variant<SelfAttention, PromptAttention> first;
        PromptAttention second;
        nn::Linear expand, contract;
    };

    int heads_;
    nn::GroupNorm norm_;
    nn::Linear in_;
    std::vector<Block> blocks_;
    nn::Linear out_;
};

} // namespace tintype::sd
