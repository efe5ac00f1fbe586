#include "render/models/sd/transformer.h"

namespace tintype::sd {

SpatialTransformer::PromptAttention::PromptAttention(const nn::Parameters& p, int channels, int context_width,
                                                     nn::Projections& prompt_projections)
    : q(p / "to_q", channels, channels, nn::Bias::no), out(p / "to_out.0", channels, channels),
      kv(prompt_projections.add({{p / "to_k", p / "to_v"}, context_width, channels, nn::Bias::no})) {}

Tensor SpatialTransformer::PromptAttention::operator()(Tensor x, int head_count, const PromptKeys& prompt) const {
    const auto [k, v] = split<2>(kv.of(prompt.projected));
    return out(attention(q(x), k, v, head_count, {.key_lengths = prompt.lengths}));
}

SpatialTransformer::SelfAttention::SelfAttention(const nn::Parameters& p, int channels)
    : qkv({p / "to_q", p / "to_k", p / "to_v"}, channels, channels, nn::Bias::no),
      out(p / "to_out.0", channels, channels) {}

Tensor SpatialTransformer::SelfAttention::operator()(Tensor x, int head_count, const PromptKeys& /*prompt*/) const {
    const auto [q, k, v] = split<3>(qkv(x));
    return out(attention(q, k, v, head_count));
}

Tensor SpatialTransformer::Block::operator()(Tensor x, int head_count, const PromptKeys& prompt) const {
    if (std::holds_alternative<PromptAttention>(first))
        x = prompt.for_each_prompt(x);
    x = std::visit([&](const auto& attend) { return attend(norm1(x), head_count, prompt); }, first) + x;
    x = prompt.for_each_prompt(x);
    x = second(norm2(x), head_count, prompt) + x;
    const auto [value, gate] = split<2>(expand(norm3(x)));
    return contract(value * gelu(gate)) + x;
}

SpatialTransformer::SpatialTransformer(const nn::Parameters& p, const UNetConfig& config,
                                       const UNetConfig::Block& block, nn::Projections& prompt_projections)
    : heads_(block.heads), norm_(p / "norm", block.channels, {config.groups, 1e-6F}),
      in_(p / "proj_in", block.channels, block.channels), out_(p / "proj_out", block.channels, block.channels) {
    const int channels = block.channels;
    const auto to_prompt = [&](const nn::Parameters& attention) {
        return PromptAttention(attention, channels, config.context_width, prompt_projections);
    };
    for (std::size_t i = 0; i < block.depth; ++i) {
        using Either = decltype(Block::first);
        const nn::Parameters b = p / "transformer_blocks" / i;
        blocks_.push_back({{b / "norm1", channels},
                           {b / "norm2", channels},
                           {b / "norm3", channels},
                           block.prompt_only ? Either(to_prompt(b / "attn1")) : SelfAttention(b / "attn1", channels),
                           to_prompt(b / "attn2"),
                           {b / "ff.net.0.proj", channels, 8 * channels},
                           {b / "ff.net.2", 4 * channels, channels}});
    }
}

Tensor SpatialTransformer::operator()(Tensor x, const PromptKeys& prompt) const {
    Tensor h = in_(norm_(x));
    for (const Block& block : blocks_)
        h = block(h, heads_, prompt);
    return out_(h) + prompt.for_each_prompt(x);
}

} // namespace tintype::sd
