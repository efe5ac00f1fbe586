#include "render/graph/graph.h"

#include "backends/platform/error.h"

#include <algorithm>
#include <format>

namespace tintype {

std::string to_string(const Shape& shape) {
    return std::format("[{}, {}, {}, {}]", shape.batch, shape.height, shape.width, shape.channels);
}

Shape Tensor::shape() const {
    return graph->value(id).shape;
}

DType Tensor::dtype() const {
    return graph->value(id).dtype;
}

Tensor Graph::add_value(const Value& value) {
    values_.push_back(value);
    return {this, static_cast<ValueId>(values_.size()) - 1};
}

Graph::Value& Graph::movable(Tensor tensor) {
    if (value(tensor.id).storage != Storage::temporary)
        tensor = add(Copy{}, tensor.shape(), {tensor});
    return values_[static_cast<std::size_t>(tensor.id)];
}

Tensor Graph::input(const Shape& shape, std::optional<DType> dtype) {
    if (shape.rows() <= 0 || (!dtype && shape.channels % column_multiple != 0))
        throw failure(std::format("input: {} is empty, or its channels are not padded.", to_string(shape)));
    return add_value({shape, dtype.value_or(activations_), Storage::input, input_count_++});
}

void Graph::output(Tensor tensor) {
    Value& value = movable(tensor);
    value.storage = Storage::output;
    value.index = output_count_++;
}

Tensor Graph::weight(const WeightPtr& weight) {
    if (!weight)
        return {};
    const auto [entry, is_new] = weight_values_.try_emplace(weight.get());
    if (is_new) {
        const Shape shape{1, 1, static_cast<int>(weight->rows), static_cast<int>(weight->cols)};
        entry->second = add_value({shape, activations_, Storage::weight, static_cast<int>(weights_.size())}).id;
        weights_.push_back(weight);
    }
    return {this, entry->second};
}

Tensor Graph::add(const OpParams& params, const Shape& shape, std::initializer_list<Tensor> inputs,
                  std::optional<DType> dtype) {
    const Tensor out = add_value({shape, dtype.value_or(activations_)});
    Node node{params, out.id, {}};
    node.in.fill(no_value);
    std::size_t position = 0;
    for (const Tensor& input : inputs)
        node.in.at(position++) = input.id;
    nodes_.push_back(node);
    return out;
}

Tensor Graph::slice(Tensor tensor, int column, int channels) {
    const Shape shape = tensor.shape();
    if (column < 0 || channels <= 0 || column + channels > shape.channels || column % column_multiple != 0 ||
        channels % column_multiple != 0)
        throw failure(
            std::format("slice: cannot take {} channels from {} on of {}.", channels, column, to_string(shape)));
    return add_value({shape.with_channels(channels), tensor.dtype(), Storage::view, tensor.id, column});
}

Tensor Graph::concatenate(std::span<const Tensor> parts) {
    Shape shape = parts.front().shape().with_channels(0);
    for (const Tensor& part : parts) {
        if (part.shape().with_channels(shape.channels) != shape)
            throw failure(std::format("concatenate: {} does not fit beside {}.", to_string(part.shape()),
                                      to_string(parts.front().shape())));
        shape.channels += part.shape().channels;
    }
    const Tensor whole = add_value({shape, activations_});
    int column = 0;
    for (const Tensor& part : parts) {
        Value& value = movable(part);
        value = {value.shape, value.dtype, Storage::view, whole.id, column};
        column += value.shape.channels;
    }
    return whole;
}

Tensor Graph::tokens(Tensor tensor, int first, int count) {
    const Shape shape = tensor.shape();
    if (shape.batch != 1 || first < 0 || count <= 0 || first + count > shape.rows())
        throw failure(std::format("tokens: cannot take {} from {} on of {}.", count, first, to_string(shape)));
    return add_value({{1, 1, count, shape.channels}, tensor.dtype(), Storage::view, tensor.id, 0, first});
}

Tensor Graph::join_tokens(std::span<const Tensor> parts) {
    Shape shape{1, 1, 0, parts.front().shape().channels};
    for (const Tensor& part : parts) {
        if (part.shape().batch != 1 || part.shape().channels != shape.channels)
            throw failure(std::format("join_tokens: {} cannot follow {}.", to_string(part.shape()),
                                      to_string(parts.front().shape())));
        shape.width += static_cast<int>(part.shape().rows());
    }
    const Tensor whole = add_value({shape, activations_});
    std::int64_t row = 0;
    for (const Tensor& part : parts) {
        Value& value = movable(part);
        value = {value.shape, value.dtype, Storage::view, whole.id, 0, row};
        row += value.shape.rows();
    }
    return whole;
}

Tensor Graph::first_sample(Tensor tensor) {
    Shape shape = tensor.shape();
    shape.batch = 1;
    return add_value({shape, tensor.dtype(), Storage::view, tensor.id});
}

Tensor Graph::repeat(Tensor tensor, int batch) {
    const Shape shape = tensor.shape();
    if (shape.batch == batch)
        return tensor;
    if (shape.batch != 1)
        throw failure(std::format("repeat: {} is no single sample.", to_string(shape)));
    const Tensor whole = add_value({{batch, shape.height, shape.width, shape.channels}, activations_});
    for (int sample = 0; sample < batch; ++sample)
        movable(add(Copy{}, shape, {tensor})) = {shape, activations_,         Storage::view, whole.id,
                                                 0,     sample * shape.rows()};
    return whole;
}

Shape Graph::output_shape() const {
    return std::ranges::find(values_, Storage::output, &Value::storage)->shape;
}

Graph::Root Graph::root(ValueId id) const {
    Root root{id, 0};
    while (value(root.id).storage == Storage::view)
        root = {value(root.id).index, root.column + value(root.id).column, root.row + value(root.id).row};
    return root;
}

} // namespace tintype
