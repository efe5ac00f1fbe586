#include "render/graph/operations.h"

#include "backends/platform/error.h"

#include <cmath>
#include <format>

namespace tintype {
namespace {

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
    if (b.shape() != shape && b.shape() != Shape{shape.batch, 1, 1, shape.channels})
        throw failure(std::format("elementwise: {} does not fit {}.", to_string(b.shape()), to_string(shape)));
    return a.graph->add(Elementwise{how}, shape, {a, b});
}

} // namespace

Tensor linear(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias) {
    require_weight(Linear::name, weight, WeightKind::matrix, x);
    Graph& graph = *x.graph;
    return graph.add(Linear{}, x.shape().with_channels(static_cast<int>(weight->rows)),
                     {x, graph.weight(weight), vector_of(Linear::name, graph, optional_bias, weight->rows)});
}

Tensor conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias, int stride) {
    if (stride != 1 && stride != 2)
        throw failure(std::format("conv2d: the stride is {}, not 1 or 2.", stride));
    const auto [batch, height, width, channels] = x.shape();
    return convolve(x, weight, optional_bias,
                    {batch, height, width, (height - 1) / stride + 1, (width - 1) / stride + 1, stride});
}

Tensor upsampled_conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias, int height, int width) {
    const Shape shape = x.shape();
    if ((height + 1) / 2 != shape.height || (width + 1) / 2 != shape.width)
        throw failure(std::format("conv2d: {} cannot be upsampled to {} by {}.", to_string(shape), height, width));
    return convolve(x, weight, optional_bias, {shape.batch, shape.height, shape.width, height, width, 1, 1, true});
}

Tensor attention(Tensor q, Tensor k, Tensor v, int heads, const AttentionMask& mask) {
    const Shape shape = q.shape();
    const int head_size = heads > 0 ? shape.channels / heads : 0;
    if (head_size * heads != shape.channels || head_size % column_multiple != 0 || head_size > Attention::max_head_size)
        throw failure(std::format("attention: {} channels do not make {} heads of a multiple of 8, at most {}.",
                                  shape.channels, heads, Attention::max_head_size));
    if (k.shape() != v.shape() || k.shape().batch != shape.batch || k.shape().channels != shape.channels ||
        (mask.key_lengths && mask.key_lengths.shape().rows() != shape.batch))
        throw failure(std::format("attention: keys {} and values {} do not fit queries {}.", to_string(k.shape()),
                                  to_string(v.shape()), to_string(shape)));
    const float scale = 1 / std::sqrt(static_cast<float>(head_size));
    return q.graph->add(Attention{shape.batch, heads, scale, mask.causal}, shape, {q, k, v, mask.key_lengths});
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

} // namespace tintype
