#include "render/models/flux1/transformer.h"

namespace tintype::flux1 {
namespace {

flow::Embedder embedder(nn::Source& source, const char* name, const Config& config,
                        int in = flow::Embedder::sinusoid_width) {
    return {nn::Parameters(source) / "time_text_embed" / name, in, config.shape.width, nn::Bias::yes};
}

} // namespace

Config Config::of(const nn::StoredSource& source) {
    source.require_config(R"({"patch_size": 1})");
    const int head_size = source.dimension("transformer_blocks.0.attn.norm_q.weight", 0);
    return {.shape = {.width = source.dimension("x_embedder.weight", 0),
                      .hidden = source.dimension("transformer_blocks.0.ff.net.0.proj.weight", 0),
                      .rotary = flow::Rotary::of(source, "axes_dims_rope", Config{}.shape.rotary, head_size),
                      .bias = nn::Bias::yes},
            .fittings = {.latent_channels = source.dimension("x_embedder.weight", 1) / flow::Grid::patch_pixels,
                         .text_width = source.dimension("context_embedder.weight", 1),
                         .pooled_width = source.dimension("time_text_embed.text_embedder.linear_1.weight", 1),
                         .told_guidance = source.has_module("time_text_embed.guidance_embedder")},
            .double_blocks = source.count_modules("transformer_blocks"),
            .single_blocks = source.count_modules("single_transformer_blocks")};
}

Transformer::Transformer(nn::Source& source, const Config& config)
    : JointTransformer(source, config.shape, config.fittings), time_(embedder(source, "timestep_embedder", config)),
      pooled_(embedder(source, "text_embedder", config, config.fittings.pooled_width)) {
    using flow::Adaptive, flow::Heads;
    if (config.fittings.told_guidance)
        guidance_ = embedder(source, "guidance_embedder", config);

    const nn::Parameters root(source);
    const flow::JointShape& shape = config.shape;
    const auto widening = [&](const nn::Parameters& p) {
        return flow::Widening{{p, shape.width, shape.hidden}, Activation::tanh_gelu};
    };
    const auto stream = [&](Heads heads, const nn::Parameters& out, const nn::Parameters& feed,
                            const nn::Parameters& norm) {
        return flow::DoubleBlock::Stream{std::move(heads),
                                         {out, shape.width, shape.width},
                                         widening(feed / "net.0.proj"),
                                         {feed / "net.2", shape.hidden, shape.width},
                                         Adaptive::add<2>(growing_modulation(), norm / "linear", shape)};
    };
    for (std::size_t i = 0; i < config.double_blocks; ++i) {
        const nn::Parameters p = root / "transformer_blocks" / i;
        add(flow::DoubleBlock{
            stream(Heads::of(p / "attn", shape), p / "attn.to_out.0", p / "ff", p / "norm1"),
            stream(Heads::of_text(p / "attn", shape), p / "attn.to_add_out", p / "ff_context", p / "norm1_context")});
    }
    for (std::size_t i = 0; i < config.single_blocks; ++i) {
        const nn::Parameters p = root / "single_transformer_blocks" / i;
        add(flow::SingleBlock{Heads::of(p / "attn", shape),
                              widening(p / "proj_mlp"),
                              {p / "proj_out", shape.width + shape.hidden, shape.width},
                              Adaptive::add<1>(growing_modulation(), p / "norm.linear", shape)[0]});
    }
}

Tensor Transformer::embed_levels(FedGraph& graph, std::span<const double> sigmas, const flow::Text& text,
                                 double guidance) const {
    Tensor embedding = time_(graph, sigmas);
    if (guidance_)
        embedding = embedding + (*guidance_)(graph, {&guidance, 1});
    return embedding + pooled_(graph.given(text.pooled, fittings().pooled_width));
}

} // namespace tintype::flux1
