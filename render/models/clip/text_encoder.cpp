#include "render/models/clip/text_encoder.h"

#include <format>

namespace tintype::clip {

namespace {

std::size_t depth_of(const nn::StoredSource& source, const Role& role) {
    constexpr std::size_t clip_l = 12, clip_h = 24, clip_g = 32;
    const std::size_t layers = source.count_modules("encoder.layers");
    if (role.pooled && layers == clip_g - 1)
        source.damaged("the last layer is missing");
    if (role.penultimate && role.final_norm) // SD2's folders never have the last layer, and its single files mostly do.
        return std::min(layers + 1, clip_h);
    return role.penultimate && layers == clip_l - 1 ? clip_l : layers;
}

/// Puts embeddings' vectors in the place of some tokens' own. They are inputs, so that no weight changes with a prompt.
struct Splice {
    std::vector<float> kept; ///< 1, or 0 where a vector is added. Empty if none is.
    std::vector<float> added;
};

Splice take_embedded(std::span<std::int32_t> ids, std::span<const float> embedded, std::size_t width) {
    Splice splice;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (ids[i] >= 0)
            continue;
        splice.kept.resize(ids.size() * width, 1);
        splice.added.resize(ids.size() * width);
        const int row = ~std::exchange(ids[i], 0);
        std::fill_n(&splice.kept[i * width], width, 0.0F);
        std::ranges::copy(embedded.subspan(row * width, width), &splice.added[i * width]);
    }
    return splice;
}

} // namespace

Config Config::of(const nn::StoredSource& source, const Role& role) {
    const int width = source.dimension("embeddings.token_embedding.weight", 1);
    const std::string activation = source.text("hidden_act", role.activation);
    if (activation != "quick_gelu" && activation != "gelu")
        source.unsupported(std::format("its activation is {}", activation));
    return {.vocabulary = source.dimension("embeddings.token_embedding.weight", 0),
            .positions = source.dimension("embeddings.position_embedding.weight", 0),
            .width = width,
            .hidden = source.dimension("encoder.layers.0.mlp.fc1.weight", 0),
            .heads = source.count("num_attention_heads", std::max(1, width / 64)),
            .layers = source.count_modules("encoder.layers"),
            .depth = depth_of(source, role),
            .epsilon = static_cast<float>(source.number("layer_norm_eps", 1e-5)),
            .activation = activation == "gelu" ? Activation::gelu : Activation::quick_gelu,
            .pooled_width = role.pooled ? source.dimension("text_projection.weight", 0) : 0,
            .role = role};
}

Config Config::published(int width, std::size_t layers, const Role& role) {
    return {.vocabulary = 49408,
            .positions = 77,
            .width = width,
            .hidden = 4 * width,
            .heads = width / 64,
            .layers = layers,
            .depth = layers,
            .epsilon = 1e-5F,
            .activation = role.activation == "gelu" ? Activation::gelu : Activation::quick_gelu,
            .pooled_width = role.pooled ? width : 0,
            .role = role};
}

TextEncoder::Layer::Layer(const nn::Parameters& p, const Config& config)
    : norm1(p / "layer_norm1", config.width, config.epsilon), norm2(p / "layer_norm2", config.width, config.epsilon),
      qkv({p / "self_attn.q_proj", p / "self_attn.k_proj", p / "self_attn.v_proj"}, config.width, config.width),
      out(p / "self_attn.out_proj", config.width, config.width), fc1(p / "mlp.fc1", config.width, config.hidden),
      fc2(p / "mlp.fc2", config.hidden, config.width) {}

Tensor TextEncoder::Layer::operator()(Tensor x, const Config& config) const {
    const auto [q, k, v] = split<3>(qkv(norm1(x)));
    x = out(attention(q, k, v, config.heads, {.causal = true})) + x;
    return fc2(activate(fc1(norm2(x)), config.activation)) + x;
}

TextEncoder::TextEncoder(const nn::Parameters& p, const Config& config)
    : config_(config), tokens_(p / "embeddings.token_embedding", config.vocabulary, config.width),
      positions_(p / "embeddings.position_embedding", config.positions, config.width) {
    for (std::size_t i = 0; i < config.layers; ++i)
        layers_.emplace_back(p / "encoder.layers" / i, config);
    if (config.role.final_norm || config.role.pooled)
        final_norm_.emplace(p / "final_layer_norm", config.width, config.epsilon);
    if (config.role.pooled)
        projection_.emplace(p / "text_projection", config.width, config.pooled_width, nn::Bias::no);
}

std::shared_ptr<Graph> TextEncoder::graph(DType activations, int chunks, int skip, bool spliced) const {
    skip = std::max(skip, config_.role.penultimate ? 2 : 1);
    if (std::cmp_greater(skip, config_.depth))
        throw bad_input(
            std::format("Clip skip is {}, but this model's text encoder has {} layers.", skip, config_.depth),
            std::format("Use 1 to {}.", config_.depth));
    const auto through = [&](Tensor x, std::span<const Layer> layers) {
        for (const Layer& layer : layers)
            x = layer(x, config_);
        return x;
    };
    const std::size_t read = config_.depth + 1 - static_cast<std::size_t>(skip);
    const Shape shape{chunks, 1, config_.positions, 1};

    auto graph = std::make_shared<Graph>(activations);
    Tensor x = tokens_(graph->input(shape, DType::i32));
    if (spliced) {
        x = x * graph->input(x.shape());
        x = x + graph->input(x.shape());
    }
    x = through(x + positions_(graph->input(shape, DType::i32)), std::span(layers_).first(read));
    graph->output(final_norm_ && config_.role.final_norm ? (*final_norm_)(x) : x);
    if (final_norm_ && projection_) {
        x = through(x, std::span(layers_).subspan(read));
        graph->output((*projection_)((*final_norm_)(gather(x, graph->input({.batch = chunks}, DType::i32)))));
    }
    return graph;
}

Encoded TextEncoder::encode(Residency& residency, std::span<const std::int32_t> tokens, int skip,
                            const std::stop_token& stop, std::span<const float> embedded) const {
    if (std::ranges::any_of(tokens, [&](int token) {
            return ~token >= std::ssize(embedded) / config_.width || token >= config_.vocabulary;
        }))
        throw bad_input("The model's tokenizer has words that its text encoder lacks.",
                        "The two do not belong together: download the model again.");

    const Shape shape{static_cast<int>(tokens.size()) / config_.positions, 1, config_.positions, 1};
    std::vector<std::int32_t> ids(tokens.begin(), tokens.end()), positions(ids.size()), end_rows;
    for (std::size_t i = 0; i < positions.size(); ++i)
        positions[i] = static_cast<std::int32_t>(i) % config_.positions;
    for (auto chunk = ids.begin(); ids.end() - chunk >= config_.positions; chunk += config_.positions) {
        const auto end = std::max_element(chunk, chunk + config_.positions); // The end token has the highest id.
        end_rows.push_back(static_cast<std::int32_t>(end - ids.begin()));
        if (config_.role.pads_with_zero)
            std::fill(end + 1, chunk + config_.positions, 0);
    }

    const Splice splice = take_embedded(ids, embedded, static_cast<std::size_t>(config_.width));
    const DType activations = residency.activations(Stage::text_encoder);
    const std::shared_ptr<const Graph> work = graph(activations, shape.batch, skip, !splice.kept.empty());
    std::vector<Array> inputs;
    inputs.emplace_back(residency.device(), shape, DType::i32).write(ids);
    for (const std::vector<float>* numbers : {&splice.kept, &splice.added})
        if (!numbers->empty())
            inputs.emplace_back(residency.device(), shape.with_channels(config_.width), activations).write(*numbers);
    inputs.emplace_back(residency.device(), shape, DType::i32).write(positions);
    if (projection_)
        inputs.emplace_back(residency.device(), Shape{.batch = shape.batch}, DType::i32).write(end_rows);

    Executable executable = residency.load(Stage::text_encoder, *work, std::move(inputs), stop);
    executable.run(stop);
    return {static_cast<std::size_t>(config_.width), executable.output().read(),
            projection_ ? executable.output(1).read() : std::vector<float>()};
}

} // namespace tintype::clip
