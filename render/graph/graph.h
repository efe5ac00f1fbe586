#pragma once

#include "backends/api/ops.h"
#include "render/graph/weight.h"

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tintype {

constexpr int padded_channels(int channels) {
    constexpr int multiple = column_multiple;
    return (channels + multiple - 1) / multiple * multiple;
}

/// Channels last. A sequence of tokens is a picture one pixel high.
struct Shape {
    int batch = 1;
    int height = 1;
    int width = 1;
    int channels = 1;

    std::int64_t rows() const { return std::int64_t{batch} * height * width; }
    Shape with_channels(int count) const { return {batch, height, width, count}; }
    bool operator==(const Shape&) const = default;
};

std::string to_string(const Shape& shape);

class Graph;
using ValueId = int;
constexpr ValueId no_value = -1;

/// A value in a graph that is being built. Default-constructed, it stands for an absent optional input.
struct Tensor {
    Graph* graph = nullptr;
    ValueId id = no_value;

    explicit operator bool() const { return graph != nullptr; }
    Shape shape() const;
    DType dtype() const;
};

/// Ops in the order in which they run, and the values between them. See operations.h for what builds one.
class Graph {
public:
    enum class Storage : std::uint8_t {
        temporary,
        input,
        output,
        weight,
        view, ///< Some rows or columns of another value: a slice of it, or a part that is computed straight into it.
    };

    struct Value {
        Shape shape;
        DType dtype;
        Storage storage = Storage::temporary;
        int index = 0;  ///< Which input, output or weight it is, or which value it is a view of.
        int column = 0; ///< Where a view starts.
        std::int64_t row = 0;
    };

    struct Node {
        OpParams params;
        ValueId out;
        std::array<ValueId, max_op_inputs> in;
    };

    /// The value that owns a view's memory, and the view's first column and row in it.
    struct Root {
        ValueId id;
        int column;
        std::int64_t row = 0;
    };

    /// Its linear layers may be rough.
    explicit Graph(DType activations, bool rough = false) : activations_(activations), rough_(rough) {}
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;

    /// Inputs and outputs are numbered in the order of these calls.
    Tensor input(const Shape& shape, std::optional<DType> dtype = {});
    void output(Tensor tensor);
    /// A null weight gives an absent tensor.
    Tensor weight(const WeightPtr& weight);

    Tensor add(const OpParams& params, const Shape& shape, std::initializer_list<Tensor> inputs,
               std::optional<DType> dtype = {});
    Tensor slice(Tensor tensor, int column, int channels);
    Tensor concatenate(std::span<const Tensor> parts);
    /// The same two along the tokens of a single sample.
    Tensor tokens(Tensor tensor, int first, int count);
    Tensor join_tokens(std::span<const Tensor> parts);
    /// A view of the first sample, and a single sample copied into a batch. A batch of that size stays as it is.
    Tensor first_sample(Tensor tensor);
    Tensor repeat(Tensor tensor, int batch);

    DType activations() const { return activations_; }
    bool rough() const { return rough_; }
    const Value& value(ValueId id) const { return values_.at(static_cast<std::size_t>(id)); }
    Root root(ValueId id) const;
    /// Of the first one.
    Shape output_shape() const;
    const std::vector<Value>& values() const { return values_; }
    const std::vector<Node>& nodes() const { return nodes_; }
    const std::vector<WeightPtr>& weights() const { return weights_; }

private:
    Tensor add_value(const Value& value);
    /// The tensor's value if it may still be told where to live, else that of a copy.
    Value& movable(Tensor tensor);

    DType activations_;
    bool rough_;
    int input_count_ = 0;
    int output_count_ = 0;
    std::vector<Value> values_;
    std::vector<Node> nodes_;
    std::vector<WeightPtr> weights_;
    std::map<const Weight*, ValueId> weight_values_;
};

} // namespace tintype
