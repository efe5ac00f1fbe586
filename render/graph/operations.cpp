#include "render/graph/operations.h"

#include "backends/platform/error.h"

#include <cmath>
#include <format>

namespace tintype {
namespace {

/// For fewer, rounding a weight costs more than it saves. They are a sample's, so that a batch may be split freely.
constexpr int least_rough_tokens = 512;

void require_weight(std::string_view op, const WeightPtr& weight, WeightKind kind, Tensor x) {
    if (weight->kind != kind || weight->cols != x.shape().channels || weight->rows % column_multiple != 0)
        throw failure(std::format("{}: a weight of {} by {} does not fit {}.", op, weight->rows, weight->cols,
                                  to_string(x.shape())));
}

Tensor vector_of(std::string_view op, Graph& graph, const WeightPtr& weight, std::int64_t channels) {
    if (weight && (weight->kind != WeightKind::vector || weight->rows != channels))
        throw failure(std::format("{}: a vector of {} does not fit {} channels.", op, weight->rows, channels));
    return graph.weight(weight);
}

Tensor convolve(Tensor x, const WeightPtr& weight, const WeightPtr& bias, const Conv2d& conv) {
    require_weight(Conv2d::name, weight, WeightKind::filter, x);
    Graph& graph = *x.graph;
    return graph.add(conv, {conv.batch, conv.out_height, conv.out_width, static_cast<int>(weight->rows)},
                     {x, graph.weight(weight), vector_of(Conv2d::name, graph, bias, weight->rows)});
}

Tensor combine(Elementwise::Combine how, Tensor a, Tensor b) {
    const Shape shape = a.shape();
    const int rows = how == Elementwise::Combine::multiply && b.shape().batch == 1 ? 1 : shape.batch;
    if (b.shape() != shape && b.shape() != Shape{rows, 1, 1, shape.channels})
        throw failure(std::format("elementwise: {} does not fit {}.", to_string(b.shape()), to_string(shape)));
    return a.graph->add(Elementwise{how}, shape, {a, b});
}

} // namespace

Tensor linear(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias) {
    require_weight(Linear::name, weight, WeightKind::matrix, x);
    Graph& graph = *x.graph;
    return graph.add(Linear{.rough = graph.rough() && x.shape().rows() / x.shape().batch >= least_rough_tokens},
                     x.shape().with_channels(static_cast<int>(weight->rows)),
                     {x, graph.weight(weight), vector_of(Linear::name, graph, optional_bias, weight->rows)});
}

Tensor conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias, int stride) {
    if (stride != 1 && stride != 2)
        throw failure(std::format("conv2d: the stride is {}, not 1 or 2.", stride));
    const auto [batch, height, width, channels] = x.shape();
    return convolve(x, weight, optional_bias,
                    {batch, height, width, (height - 1) / stride + 1, (width - 1) / stride + 1, stride});
}

Tensor halving_conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias) {
    const auto [batch, height, width, channels] = x.shape();
    return convolve(x, weight, optional_bias, {batch, height, width, height / 2, width / 2, 2, 0});
}

Tensor upsampled_conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias, int height, int width) {
    const Shape shape = x.shape();
    if ((height + 1) / 2 != shape.height || (width + 1) / 2 != shape.width)
        throw failure(std::format("conv2d: {} cannot be upsampled to {} by {}.", to_string(shape), height, width));
    return convolve(x, weight, optional_bias, {shape.batch, shape.height, shape.width, height, width, 1, 1, true});
}

Tensor attention(Tensor q, Tensor k, Tensor v, int heads, const AttentionOptions& options) {
    const Shape shape = q.shape();
    const int head_size = heads > 0 ? shape.channels / heads : 0;
    if (head_size * heads != shape.channels || head_size % column_multiple != 0 || head_size > Attention::max_head_size)
        throw failure(std::format("attention: {} channels do not make {} heads of a multiple of 8, at most {}.",
                                  shape.channels, heads, Attention::max_head_size));
    if (k.shape() != v.shape() || k.shape().batch != shape.batch || k.shape().channels % head_size != 0 ||
        shape.channels % k.shape().channels != 0 ||
        (options.key_lengths && options.key_lengths.shape().rows() != shape.batch))
        throw failure(std::format("attention: keys {} and values {} do not fit queries {}.", to_string(k.shape()),
                                  to_string(v.shape()), to_string(shape)));
    if (const Tensor bias = options.distance_bias;
        bias && (bias.dtype() != DType::f32 || bias.shape().rows() != heads ||
                 bias.shape().channels != (shape.rows() + k.shape().rows()) / shape.batch - 1 ||
                 head_size > Attention::max_biased_head_size))
        throw failure(std::format("attention: a bias of {} does not fit queries {} in {} heads.",
                                  to_string(bias.shape()), to_string(shape), heads));
    const float scale = options.scaled ? 1 / std::sqrt(static_cast<float>(head_size)) : 1;
    return q.graph->add(Attention{shape.batch, heads, scale, options.causal}, shape,
                        {q, k, v, options.key_lengths, options.distance_bias});
}

Tensor rope(Tensor x, const WeightPtr& weight, Tensor turns, const Rope& options) {
    const Shape shape = x.shape();
    const int head_size = turns.shape().channels;
    if (turns.dtype() != DType::f32 || turns.shape().rows() * shape.batch != shape.rows() ||
        shape.channels % head_size != 0 || head_size % (column_multiple * (options.by_halves ? 2 : 1)) != 0 ||
        head_size > Rope::max_head_size)
        throw failure(std::format("rope: turns of {} do not fit {}.", to_string(turns.shape()), to_string(shape)));
    return x.graph->add(options, shape, {x, vector_of(Rope::name, *x.graph, weight, head_size), turns});
}

Tensor group_norm(Tensor x, int groups, const WeightPtr& weight, const WeightPtr& bias, float epsilon) {
    const Shape shape = x.shape();
    if (groups <= 0 || shape.channels % groups != 0)
        throw failure(std::format("group_norm: {} channels do not make {} groups.", shape.channels, groups));
    Graph& graph = *x.graph;
    const Tensor statistics =
        graph.add(GroupStatistics{shape.batch, groups}, {shape.batch, 1, 1, 2 * groups}, {x}, DType::f32);
    return graph.add(GroupNorm{shape.batch, groups, epsilon}, shape,
                     {x, statistics, vector_of(GroupNorm::name, graph, weight, shape.channels),
                      vector_of(GroupNorm::name, graph, bias, shape.channels)});
}

Tensor layer_norm(Tensor x, const WeightPtr& optional_weight, const WeightPtr& optional_bias, float epsilon) {
    Graph& graph = *x.graph;
    const Shape shape = x.shape();
    return graph.add(RowNorm{epsilon}, shape,
                     {x, vector_of(RowNorm::name, graph, optional_weight, shape.channels),
                      vector_of(RowNorm::name, graph, optional_bias, shape.channels)});
}

Tensor rms_norm(Tensor x, const WeightPtr& optional_weight, float epsilon) {
    return x.graph->add(RowNorm{epsilon, false}, x.shape(),
                        {x, vector_of(RowNorm::name, *x.graph, optional_weight, x.shape().channels)});
}

Tensor activate(Tensor x, Activation activation) {
    return x.graph->add(Elementwise{.activation = activation}, x.shape(), {x});
}

Tensor operator+(Tensor a, Tensor b) {
    return combine(Elementwise::Combine::add, a, b);
}

Tensor operator*(Tensor a, Tensor b) {
    return combine(Elementwise::Combine::multiply, a, b);
}

Tensor gather(Tensor source, Tensor indices) {
    if (indices.dtype() != DType::i32 || indices.shape().channels != 1)
        throw failure(std::format("gather: {} is no column of i32 indices.", to_string(indices.shape())));
    return source.graph->add(Gather{}, indices.shape().with_channels(source.shape().channels), {source, indices});
}

Tensor concatenate(Tensor a, Tensor b) {
    return a.graph->concatenate(std::array{a, b});
}

Tensor join_tokens(Tensor a, Tensor b) {
    return a.graph->join_tokens(std::array{a, b});
}

} // namespace tintype
