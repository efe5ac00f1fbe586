#include "render/models/flux2/transformer.h"

namespace tintype::flux2 {

Config Config::of(const nn::StoredSource& source) {
    source.require_config(R"({"patch_size": 1, "eps": 1e-6})");
    const int head_size = source.dimension("transformer_blocks.0.attn.norm_q.weight", 0);
    return {.shape = {.width = source.dimension("x_embedder.weight", 0),
                      .hidden = source.dimension("transformer_blocks.0.ff.gate.weight", 0),
                      .rotary = flow::Rotary::of(source, "axes_dims_rope", Config{}.shape.rotary, head_size),
                      .bias = nn::Bias::no},
            .fittings = {.latent_channels = source.dimension("x_embedder.weight", 1) / flow::Grid::patch_pixels,
                         .text_width = source.dimension("context_embedder.weight", 1),
                         .reads_references = true},
            .double_blocks = source.count_modules("transformer_blocks"),
            .single_blocks = source.count_modules("single_transformer_blocks")};
}

Transformer::Transformer(nn::Source& source, const Config& config)
    : JointTransformer(source, config.shape, config.fittings),
      time_(nn::Parameters(source) / "time_guidance_embed.timestep_embedder", flow::Embedder::sinusoid_width,
            config.shape.width, nn::Bias::no) {
    using flow::Adaptive, flow::Heads;
    const nn::Parameters root(source);
    const flow::JointShape& shape = config.shape;
    const auto to_width = [&](const nn::Parameters& p, int in) { return nn::Linear(p, in, shape.width, shape.bias); };
    const auto widening = [&](const nn::Parameters& p) {
        return flow::Widening{
            {{p / "value", p / "gate"}, shape.width, shape.hidden, shape.bias}, Activation::silu, true};
    };
    const auto picture = Adaptive::add<2>(growing_modulation(), root / "double_stream_modulation_img.linear", shape);
    const auto text = Adaptive::add<2>(growing_modulation(), root / "double_stream_modulation_txt.linear", shape);
    const auto [both] = Adaptive::add<1>(growing_modulation(), root / "single_stream_modulation.linear", shape);

    for (std::size_t i = 0; i < config.double_blocks; ++i) {
        const nn::Parameters p = root / "transformer_blocks" / i;
        add(flow::DoubleBlock{{Heads::of(p / "attn", shape), to_width(p / "attn.to_out.0", shape.width),
                               widening(p / "ff"), to_width(p / "ff.linear_out", shape.hidden), picture},
                              {Heads::of_text(p / "attn", shape), to_width(p / "attn.to_add_out", shape.width),
                               widening(p / "ff_context"), to_width(p / "ff_context.linear_out", shape.hidden), text}});
    }
    for (std::size_t i = 0; i < config.single_blocks; ++i) {
        const nn::Parameters p = root / "single_transformer_blocks" / i / "attn";
        add(flow::SingleBlock{Heads::of(p, shape), widening(p), to_width(p / "to_out", shape.width + shape.hidden),
                              both});
    }
}

} // namespace tintype::flux2
