#pragma once

#include "render/graph/weight.h"
#include "render/weights/checkpoint.h"

#include <functional>

namespace tintype::adapters {

/// A matrix made from a file's tensors. Its size is known from the header; its values are read only when asked for.
/// It is empty if a tensor is missing or unreadable, or if sizes disagree, and so is everything made from it.
struct Factor {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
    std::function<Weight::Values()> values; ///< In f32, f16 or bf16.

    explicit operator bool() const { return rows > 0; }
    bool has_size(std::int64_t height, std::int64_t width) const { return rows == height && cols == width; }
};

Weight::Values owning(std::int64_t rows, std::int64_t cols, std::vector<float> values);

/// The first axis gives the rows, and all others the columns. The tensor, which may be null, must outlive the factor.
Factor stored(const StoredTensor* tensor);
Factor reshaped(const Factor& a, std::int64_t rows, std::int64_t cols);
Factor rows_of(const Factor& a, std::int64_t first, std::int64_t count);
Factor transposed(const Factor& a);
Factor operator*(const Factor& a, const Factor& b);
/// Tucker's core [rank, rank, taps] with the factor [rank, inputs] gives [rank, inputs, taps].
Factor with_core(const Factor& core, const Factor& inputs);

/// The values of a factor that is not empty.
std::vector<float> floats_of(const Factor& a);

} // namespace tintype::adapters
