#include "render/models/sd/transformer.h"

namespace tintype::sd {

SpatialTransformer::Block::Block(const nn::Parameters& p, int channels, int context_width,
                                 nn::Projections& prompt_projections)
    : norm1(p / "norm1", channels), norm2(p / "norm2", channels), norm3(p / "norm3", channels),
      self_qkv({p / "attn1.to_q", p / "attn1.to_k", p / "attn1.to_v"}, channels, channels, nn::Bias::no),
      self_out(p / "attn1.to_out.0", channels, channels), cross_q(p / "attn2.to_q", channels, channels, nn::Bias::no),
      cross_out(p / "attn2.to_out.0", channels, channels),
      cross_kv(prompt_projections.add({{p / "attn2.to_k", p / "attn2.to_v"}, context_width, channels, nn::Bias::no})),
      expand(p / "ff.net.0.proj", channels, 8 * channels), contract(p / "ff.net.2", 4 * channels, channels) {}

Tensor SpatialTransformer::Block::operator()(Tensor x, int head_count, const PromptKeys& prompt) const {
    const auto [q, k, v] = split<3>(self_qkv(norm1(x)));
    x = self_out(attention(q, k, v, head_count)) + x;

    const auto [prompt_k, prompt_v] = split<2>(cross_kv.of(prompt.projected));
    x = cross_out(attention(cross_q(norm2(x)), prompt_k, prompt_v, head_count, {.key_lengths = prompt.lengths})) + x;

    const auto [value, gate] = split<2>(expand(norm3(x)));
    return contract(value * gelu(gate)) + x;
}

SpatialTransformer::SpatialTransformer(const nn::Parameters& p, const UNetConfig& config,
                                       const UNetConfig::Level& level, nn::Projections& prompt_projections)
    : heads_(level.heads), norm_(p / "norm", level.channels, {config.groups, 1e-6F}),
      in_(p / "proj_in", level.channels, level.channels), out_(p / "proj_out", level.channels, level.channels) {
    for (std::size_t i = 0; i < level.depth; ++i)
        blocks_.emplace_back(p / "transformer_blocks" / i, level.channels, config.context_width, prompt_projections);
}

Tensor SpatialTransformer::operator()(Tensor x, const PromptKeys& prompt) const {
    Tensor h = in_(norm_(x));
    for (const Block& block : blocks_)
        h = block(h, heads_, prompt);
    return out_(h) + x;
}

} // namespace tintype::sd
