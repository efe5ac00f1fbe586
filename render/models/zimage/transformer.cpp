#include "render/models/zimage/transformer.h"

#include "render/nn/hushed_source.h"

namespace tintype::zimage {
namespace {

using flow::Modulation;

/// Picture and text are each padded to a multiple of this with a learnt token, which attention does see.
constexpr int token_multiple = 32;

// What attention and the feed-forward layers give is far beyond f16, and goes straight into a norm. Each is hushed in
// two of its products, so that no weight becomes very small.
constexpr float attention_hush = 1.0F / 8, feed_hush = 1.0F / 16;

constexpr float hushed_epsilon(float epsilon, float hush) {
    return epsilon * (hush * hush) * (hush * hush);
}

Tensor padded(FedGraph& graph, Tensor x, const WeightPtr& token) {
    const std::vector<std::int32_t> zeros(static_cast<std::size_t>(-x.shape().width & (token_multiple - 1)));
    return zeros.empty() ? x : join_tokens(x, gather(graph.weight(token), graph.given(zeros)));
}

void append_text_positions(std::vector<flow::Position>& positions, Tensor text) {
    for (int token = 0; token < text.shape().width; ++token)
        positions.push_back({1 + token});
}

} // namespace

Config Config::of(const nn::StoredSource& source) {
    source.require_config(R"({"all_patch_size": [2], "all_f_patch_size": [1], "t_scale": 1000})");
    const Config published;
    return {.width = source.dimension("cap_embedder.1.weight", 0),
            .hidden = source.dimension("layers.0.feed_forward.w1.weight", 0),
            .time_hidden = source.dimension("t_embedder.mlp.0.weight", 0),
            .time_width = source.dimension("t_embedder.mlp.2.weight", 0),
            .text_width = source.dimension("cap_embedder.1.weight", 1),
            .latent_channels = source.dimension("all_x_embedder.2-1.weight", 1) / flow::Grid::patch_pixels,
            .layers = source.count_modules("layers"),
            .refiners = source.count_modules("noise_refiner"),
            .epsilon = static_cast<float>(source.number("norm_eps", published.epsilon)),
            .rotary = flow::Rotary::of(source, "axes_dims", published.rotary,
                                       source.dimension("layers.0.attention.norm_q.weight", 0))};
}

Transformer::Block::Block(const nn::Parameters& p, const Config& c, Modulation* modulation)
    : before_attention(p / "attention_norm1", c.width, c.epsilon),
      after_attention(p / "attention_norm2", c.width, hushed_epsilon(c.epsilon, attention_hush)),
      before_feed(p / "ffn_norm1", c.width, c.epsilon),
      after_feed(p / "ffn_norm2", c.width, hushed_epsilon(c.epsilon, feed_hush)),
      norm_q(p / "attention.norm_q", c.rotary.head_size(), c.epsilon),
      norm_k(p / "attention.norm_k", c.rotary.head_size(), c.epsilon),
      qkv({p / "attention.to_q", p / "attention.to_k", p / "attention.to_v"}, c.width, c.width, nn::Bias::no),
      out(p / "attention.to_out.0", c.width, c.width, nn::Bias::no),
      widen({p / "feed_forward.w3", p / "feed_forward.w1"}, c.width, c.hidden, nn::Bias::no),
      narrow(p / "feed_forward.w2", c.hidden, c.width, nn::Bias::no) {
    constexpr Modulation::Use gate{.bounded = true};
    if (modulation != nullptr)
        modulated = modulation->add({p / "adaLN_modulation.0", c.time_width, 4 * c.width},
                                    {Modulation::scale, gate, Modulation::scale, gate}, Activation::none);
}

Tensor Transformer::Block::operator()(Tensor x, const Surroundings& around) const {
    const auto times = [&](Tensor y, std::size_t run) {
        return around.modulation ? y * modulated.at(run).of(around.modulation) : y;
    };
    const auto [q, k, v] = split<3>(qkv(times(before_attention(x), 0)));
    const Tensor queries = norm_q.turned(q, around.turns), keys = norm_k.turned(k, around.turns);
    const int heads = q.shape().channels / around.turns.shape().channels;
    x = times(after_attention(out(attention(queries, keys, v, heads, {.key_lengths = around.key_lengths}))), 1) + x;
    const auto [value, gate] = split<2>(widen(times(before_feed(x), 2)));
    return times(after_feed(narrow(value * silu(gate))), 3) + x;
}

Transformer::Transformer(nn::Source& source, const Config& config) : Transformer(nn::Parameters(source), config) {
    nn::HushedSource hushed(
        source, {{".to_v.", attention_hush}, {".to_out.", attention_hush}, {".w3.", feed_hush}, {".w2.", feed_hush}});
    const nn::Parameters p(hushed);
    for (std::size_t i = 0; i < config.refiners; ++i) {
        text_blocks_.emplace_back(p / "context_refiner" / i, config, nullptr);
        picture_blocks_.emplace_back(p / "noise_refiner" / i, config, &modulation_);
    }
    for (std::size_t i = 0; i < config.layers; ++i)
        blocks_.emplace_back(p / "layers" / i, config, &modulation_);
}

Transformer::Transformer(const nn::Parameters& p, const Config& c)
    : config_(c), time_({p / "t_embedder.mlp.0", flow::Embedder::sinusoid_width, c.time_hidden},
                        {p / "t_embedder.mlp.2", c.time_hidden, c.time_width}),
      text_norm_(p / "cap_embedder.0", c.text_width, c.epsilon), text_in_(p / "cap_embedder.1", c.text_width, c.width),
      patches_in_(p / "all_x_embedder.2-1", flow::Grid::patch_pixels * c.latent_channels, c.width),
      patches_out_(p / "all_final_layer.2-1.linear", c.width, flow::Grid::patch_pixels * c.latent_channels),
      text_pad_(p.weight("cap_pad_token", WeightKind::table, 1, c.width)),
      picture_pad_(p.weight("x_pad_token", WeightKind::table, 1, c.width)),
      last_scale_(modulation_.add({p / "all_final_layer.2-1.adaLN_modulation.1", c.time_width, c.width},
                                  {Modulation::scale})[0]) {}

Transformer::Fittings Transformer::fittings() const {
    return {.latent_channels = config_.latent_channels,
            .text_width = config_.text_width,
            .pixels_innermost = false,
            .towards_noise = false};
}

Tensor Transformer::turns(FedGraph& graph, std::span<const flow::Position> positions) const {
    return graph.given(config_.rotary.turns(positions), config_.rotary.head_size(), DType::f32);
}

Tensor Transformer::embed_text(FedGraph& graph, const flow::Text& text) const {
    Tensor x = padded(graph, text_in_(text_norm_(graph.given(text.states, config_.text_width))), text_pad_);
    std::vector<flow::Position> positions;
    append_text_positions(positions, x);
    const Surroundings around{turns(graph, positions)};
    for (const Block& block : text_blocks_)
        x = block(x, around);
    return x;
}

// Its time runs from 0 at pure noise.
Tensor Transformer::embed_levels(FedGraph& graph, std::span<const double> sigmas, const flow::Text& /*text*/,
                                 double /*guidance*/) const {
    std::vector<double> times(sigmas.size());
    std::ranges::transform(sigmas, times.begin(), [](double sigma) { return 1 - sigma; });
    return time_(graph, times);
}

Tensor Transformer::operator()(const flow::Step& step) const {
    FedGraph& graph = step.graph;
    Tensor x = padded(graph, patches_in_(step.patches), picture_pad_);
    const int picture_tokens = x.shape().width;

    // Along the first axis the picture follows the text, and its padding stands before both.
    std::vector<flow::Position> positions = step.grid.positions(1 + step.text_tokens);
    positions.resize(static_cast<std::size_t>(picture_tokens));
    append_text_positions(positions, step.text);
    const Surroundings around{turns(graph, positions), step.modulation,
                              graph.given(std::array{picture_tokens + step.text_tokens})};

    for (const Block& block : picture_blocks_)
        x = block(x, {graph.tokens(around.turns, 0, picture_tokens), step.modulation});
    x = join_tokens(x, step.text);
    for (const Block& block : blocks_)
        x = block(x, around);
    x = layer_norm(graph.tokens(x, 0, step.grid.tokens()), nullptr, nullptr, 1e-6F);
    return patches_out_(x * last_scale_.of(step.modulation));
}

} // namespace tintype::zimage
