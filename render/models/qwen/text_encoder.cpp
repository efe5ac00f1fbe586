#include "render/models/qwen/text_encoder.h"

#include "backends/platform/error.h"
#include "render/nn/hushed_source.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <format>

namespace tintype::qwen {
namespace {

/// The first token's state passes 10,000. This leaves room for half a million, and keeps the weights clear of f16's
/// smallest numbers.
constexpr float hush = 1.0F / 8;

/// Since its version 5, transformers writes these into an object of their own.
double rope_theta_of(const nn::StoredSource& source, double fallback) {
    source.require_config(R"({"rope_scaling": null})");
    const nlohmann::json rope = source.component().config->value("rope_parameters", nlohmann::json());
    if (!rope.is_object())
        return source.number("rope_theta", fallback);
    if (rope.value("rope_type", nlohmann::json("default")) != "default")
        source.unsupported("its rotary positions are scaled");
    const nlohmann::json theta = rope.value("rope_theta", nlohmann::json(fallback));
    if (!theta.is_number() || theta.get<double>() <= 0)
        source.damaged("the config's rope_theta is no positive number");
    return theta;
}

/// [tokens, head size]: the cosine and the sine of each pair's angle.
language::Rows turns_of(int tokens, const Config& config) {
    language::Rows turns;
    for (int position = 0; position < tokens; ++position) {
        for (int pair = 0; pair < config.head_size / 2; ++pair) {
            const double angle = position * std::pow(config.rope_theta, -2.0 * pair / config.head_size);
            turns.push_back(static_cast<float>(std::cos(angle)));
            turns.push_back(static_cast<float>(std::sin(angle)));
        }
    }
    return turns;
}

} // namespace

Config Config::of(const nn::StoredSource& source) {
    source.require_config(R"({"hidden_act": "silu", "attention_bias": false, "use_sliding_window": false})");
    const int head_size = source.dimension("layers.0.self_attn.q_norm.weight", 0);
    Config config{.vocabulary = source.dimension("embed_tokens.weight", 0),
                  .width = source.dimension("embed_tokens.weight", 1),
                  .hidden = source.dimension("layers.0.mlp.up_proj.weight", 0),
                  .layers = static_cast<int>(source.count_modules("layers")),
                  .heads = source.dimension("layers.0.self_attn.q_proj.weight", 0) / head_size,
                  .key_heads = source.dimension("layers.0.self_attn.k_proj.weight", 0) / head_size,
                  .head_size = head_size};
    if (config.key_heads == 0 || config.heads % config.key_heads != 0 || head_size % (2 * column_multiple) != 0 ||
        head_size > Rope::max_head_size)
        source.unsupported(
            std::format("it has {} heads of {}, and {} for keys", config.heads, head_size, config.key_heads));
    if (config.width % column_multiple != 0 || config.hidden % column_multiple != 0)
        source.unsupported(std::format("its widths, {} and {}, are no multiples of 8", config.width, config.hidden));
    config.epsilon = static_cast<float>(source.number("rms_norm_eps", config.epsilon));
    config.rope_theta = rope_theta_of(source, config.rope_theta);
    return config;
}

struct TextEncoder::Text {
    Tensor x;
    Tensor turns;
    Tensor length;              ///< Without the padding.
    std::vector<Tensor> states; ///< x after each layer so far.
    Tensor normal, q, h;        ///< What one step of a layer hands to the next.
};

TextEncoder::Layer::Layer(const nn::Parameters& p, const Config& c)
    : norm1(p / "input_layernorm", c.width, c.epsilon * hush * hush),
      norm2(p / "post_attention_layernorm", c.width, c.epsilon * hush * hush),
      q_norm(p / "self_attn.q_norm", c.head_size, c.epsilon), k_norm(p / "self_attn.k_norm", c.head_size, c.epsilon),
      q(p / "self_attn.q_proj", c.width, c.heads * c.head_size, nn::Bias::no),
      kv({p / "self_attn.k_proj", p / "self_attn.v_proj"}, c.width, c.key_heads * c.head_size, nn::Bias::no),
      out(p / "self_attn.o_proj", c.heads * c.head_size, c.width, nn::Bias::no),
      up_and_gate({p / "mlp.up_proj", p / "mlp.gate_proj"}, c.width, c.hidden, nn::Bias::no),
      down(p / "mlp.down_proj", c.hidden, c.width, nn::Bias::no) {}

// All texts pass through one matrix before any meets the next, so that each matrix is fetched once.
void TextEncoder::Layer::operator()(std::span<Text> texts, int heads) const {
    for (Text& t : texts) {
        t.normal = norm1(t.x);
        t.q = q_norm.turned(q(t.normal), t.turns, true);
    }
    for (Text& t : texts) {
        const auto [k, v] = split<2>(kv(t.normal));
        t.h = attention(t.q, k_norm.turned(k, t.turns, true), v, heads, {.causal = true, .key_lengths = t.length});
    }
    for (Text& t : texts)
        t.x = out(t.h) + t.x;
    for (Text& t : texts) {
        const auto [up, gate] = split<2>(up_and_gate(norm2(t.x)));
        t.h = up * silu(gate);
    }
    for (Text& t : texts)
        t.x = t.states.emplace_back(down(t.h) + t.x);
}

TextEncoder::TextEncoder(nn::Source& source, const Config& config, std::vector<int> taps)
    : TextEncoder(nn::HushedSource(source, {{"embed_tokens.", hush}, {".o_proj.", hush}, {".up_proj.", hush}}),
                  std::move(taps), config) {}

TextEncoder::TextEncoder(nn::Source&& hushed, std::vector<int> taps, const Config& config)
    : config_(config), taps_(std::move(taps)),
      tokens_(nn::Parameters(hushed) / "embed_tokens", config.vocabulary, config.width) {
    const auto [first, last] = std::ranges::minmax(taps_);
    if (first < 1 || last >= config.layers)
        throw bad_input(std::format("The text encoder has {} layers, which is too few for this model.", config.layers),
                        "Choose the text encoder that the model was made for.");
    for (std::size_t i = 0; std::cmp_less(i, last); ++i)
        layers_.emplace_back(nn::Parameters(hushed) / "layers" / i, config);
}

std::shared_ptr<const Graph> TextEncoder::pass(DType activations, std::span<const int> lengths) const {
    auto graph = std::make_shared<Graph>(activations);
    std::vector<Text> texts;
    for (const int length : lengths)
        texts.push_back({.x = graph->input({1, 1, length, config_.width}),
                         .turns = graph->input({1, 1, length, config_.head_size}, DType::f32),
                         .length = graph->input({}, DType::i32)});
    for (const Layer& layer : layers_)
        layer(texts, config_.heads);
    for (const Text& text : texts) {
        std::vector<Tensor> tapped;
        tapped.reserve(taps_.size());
        for (const int tap : taps_)
            tapped.push_back(text.states[static_cast<std::size_t>(tap - 1)]);
        graph->output(graph->concatenate(tapped));
    }
    return graph;
}

std::vector<language::Rows> TextEncoder::inputs(language::Ids text, int length) const {
    const auto unpadded = static_cast<float>(std::min(static_cast<int>(text.size()), length));
    text.resize(static_cast<std::size_t>(length), config_.padding);
    return {tokens_(text), turns_of(length, config_), {unpadded}};
}

std::shared_ptr<const Graph> TextEncoder::graph(DType activations, int tokens) const {
    return pass(activations, std::array{tokens});
}

std::vector<language::Rows> TextEncoder::operator()(Residency& residency, std::span<const language::Ids> texts,
                                                    int padded_length, const std::stop_token& stop) const {
    std::vector<language::Rows> states = language::run_passes(
        residency, {std::bind_front(&TextEncoder::pass, this), std::bind_front(&TextEncoder::inputs, this)}, texts,
        padded_length, stop);
    for (language::Rows& rows : states)
        for (float& value : rows)
            value /= hush;
    return states;
}

} // namespace tintype::qwen
