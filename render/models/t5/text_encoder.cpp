#include "render/models/t5/text_encoder.h"

#include "render/nn/hushed_source.h"
#include "render/text/t5_tokenizer.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace tintype::t5 {
namespace {

/// T5's states pass 100,000. This leaves room for two million, and the last norm undoes it.
constexpr float hush = 1.0F / 32;

constexpr std::string_view bias_module = "encoder.block.0.layer.0.SelfAttention.relative_attention_bias";

/// Half of the buckets are for later keys. Of each half, half hold one distance each, and the rest ever more.
std::int32_t bucket_of(int offset, const Config& config) {
    const int half = config.buckets / 2, exact = half / 2, distance = std::abs(offset);
    const int side = offset > 0 ? half : 0;
    if (distance < exact)
        return side + distance;
    const double share = std::log2(1.0 * distance / exact) / std::log2(1.0 * config.max_distance / exact);
    return side + std::min(exact + static_cast<int>(share * (half - exact)), half - 1);
}

} // namespace

Config Config::of(const nn::StoredSource& source) {
    source.require_config(R"({"feed_forward_proj": "gated-gelu"})");
    const std::string biases = std::format("{}.weight", bias_module);
    const int heads = source.dimension(biases, 1);
    Config config{.vocabulary = source.dimension("shared.weight", 0),
                  .width = source.dimension("shared.weight", 1),
                  .hidden = source.dimension("encoder.block.0.layer.1.DenseReluDense.wi_0.weight", 0),
                  .layers = static_cast<int>(source.count_modules("encoder.block")),
                  .heads = heads,
                  .head_size = source.dimension("encoder.block.0.layer.0.SelfAttention.q.weight", 0) / heads,
                  .buckets = source.dimension(biases, 0)};
    config.max_distance = source.count("relative_attention_max_distance", config.max_distance);
    config.epsilon = static_cast<float>(source.number("layer_norm_epsilon", config.epsilon));
    if (config.head_size % column_multiple != 0 || config.head_size > Attention::max_biased_head_size)
        source.unsupported(std::format("its heads are {} wide", config.head_size));
    if (config.width % column_multiple != 0 || config.hidden % column_multiple != 0)
        source.unsupported(std::format("its widths, {} and {}, are no multiples of 8", config.width, config.hidden));
    if (config.buckets < 4 || config.max_distance <= config.buckets / 4)
        source.damaged(std::format("{} buckets do not suit distances up to {}", config.buckets, config.max_distance));
    if (source.has_module("encoder.block.1.layer.0.SelfAttention.relative_attention_bias"))
        source.unsupported("it is a UMT5, whose layers each have biases of their own");
    return config;
}

struct TextEncoder::Text {
    Tensor x;
    Tensor bias;
    Tensor h; ///< What one step of a layer hands to the next.
};

TextEncoder::Layer::Layer(const nn::Parameters& p, const Config& c)
    : norm1(p / "0.layer_norm", c.width, c.epsilon * hush * hush),
      norm2(p / "1.layer_norm", c.width, c.epsilon * hush * hush),
      qkv({p / "0.SelfAttention.q", p / "0.SelfAttention.k", p / "0.SelfAttention.v"}, c.width, c.heads * c.head_size,
          nn::Bias::no),
      out(p / "0.SelfAttention.o", c.heads * c.head_size, c.width, nn::Bias::no),
      up_and_gate({p / "1.DenseReluDense.wi_1", p / "1.DenseReluDense.wi_0"}, c.width, c.hidden, nn::Bias::no),
      down(p / "1.DenseReluDense.wo", c.hidden, c.width, nn::Bias::no) {}

// All texts pass through one matrix before any meets the next, so that each matrix is fetched once.
void TextEncoder::Layer::operator()(std::span<Text> texts, int heads) const {
    for (Text& t : texts) {
        const auto [q, k, v] = split<3>(qkv(norm1(t.x)));
        t.h = attention(q, k, v, heads, {.distance_bias = t.bias, .scaled = false});
    }
    for (Text& t : texts)
        t.x = out(t.h) + t.x;
    for (Text& t : texts) {
        const auto [up, gate] = split<2>(up_and_gate(norm2(t.x)));
        t.h = up * activate(gate, Activation::tanh_gelu);
    }
    for (Text& t : texts)
        t.x = down(t.h) + t.x;
}

TextEncoder::TextEncoder(nn::Source& source, const Config& config)
    : TextEncoder(config,
                  nn::HushedSource(source, {{"shared.", hush}, {".SelfAttention.o.", hush}, {".wi_1.", hush}})) {}

TextEncoder::TextEncoder(const Config& config, nn::Source&& hushed)
    : config_(config), tokens_(nn::Parameters(hushed) / "shared", config.vocabulary, config.width),
      biases_(nn::Parameters(hushed) / bias_module, config.buckets, config.heads),
      final_norm_(nn::Parameters(hushed) / "encoder.final_layer_norm", config.width, config.epsilon * hush * hush) {
    for (std::size_t i = 0; std::cmp_less(i, config.layers); ++i)
        layers_.emplace_back(nn::Parameters(hushed) / "encoder.block" / i / "layer", config);
}

std::shared_ptr<const Graph> TextEncoder::pass(DType activations, std::span<const int> lengths) const {
    auto graph = std::make_shared<Graph>(activations);
    std::vector<Text> texts;
    for (const int length : lengths)
        texts.push_back({.x = graph->input({1, 1, length, config_.width}),
                         .bias = graph->input({1, 1, config_.heads, 2 * length - 1}, DType::f32)});
    for (const Layer& layer : layers_)
        layer(texts, config_.heads);
    for (const Text& text : texts)
        graph->output(final_norm_(text.x));
    return graph;
}

// [heads, 2 * length - 1], from the earliest key to the latest.
language::Rows TextEncoder::distance_bias(int length) const {
    language::Ids buckets;
    for (int offset = 1 - length; offset < length; ++offset)
        buckets.push_back(bucket_of(offset, config_));
    const language::Rows by_distance = biases_(buckets);
    const auto heads = static_cast<std::size_t>(config_.heads);
    language::Rows by_head(by_distance.size());
    for (std::size_t i = 0; i < by_distance.size(); ++i)
        by_head[i % heads * buckets.size() + i / heads] = by_distance[i];
    return by_head;
}

std::vector<language::Rows> TextEncoder::inputs(const language::Ids& text, int length) const {
    language::Ids fitted = text;
    fitted.resize(static_cast<std::size_t>(length), T5Tokenizer::padding());
    if (fitted.size() < text.size())
        fitted.back() = text.back();
    return {tokens_(fitted), distance_bias(length)};
}

std::shared_ptr<const Graph> TextEncoder::graph(DType activations, int tokens) const {
    return pass(activations, std::array{tokens});
}

std::vector<language::Rows> TextEncoder::operator()(Residency& residency, std::span<const language::Ids> texts,
                                                    int padded_length, const std::stop_token& stop) const {
    return language::run_passes(
        residency, {std::bind_front(&TextEncoder::pass, this), std::bind_front(&TextEncoder::inputs, this)}, texts,
        padded_length, stop);
}

} // namespace tintype::t5
