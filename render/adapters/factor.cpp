#include "render/adapters/factor.h"

#include <algorithm>

namespace tintype::adapters {
namespace {

/// Above any layer's sides, and low enough for products of two to be safe.
constexpr std::int64_t max_side = 1 << 24;

std::vector<float> decoded(DType dtype, std::span<const std::byte> bytes) {
    std::vector<float> values(bytes.size() / size_of(dtype) * block_of(dtype));
    decode(dtype, bytes.data(), values);
    return values;
}

Weight::Values stored_values(const StoredTensor& tensor, DType dtype, std::int64_t rows, std::int64_t cols) {
    if (!tensor.scale && (dtype == DType::f32 || dtype == DType::f16 || dtype == DType::bf16))
        return {dtype, rows, cols, tensor.bytes, tensor.file, tensor.file.get()};
    std::vector<float> values = decoded(dtype, tensor.bytes);
    if (const Factor scale = stored(tensor.scale.get())) {
        const std::vector<float> scales = floats_of(scale);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] *= scales[i / static_cast<std::size_t>(cols) % scales.size()];
    }
    return owning(rows, cols, std::move(values));
}

} // namespace

Weight::Values owning(std::int64_t rows, std::int64_t cols, std::vector<float> values) {
    const auto owner = std::make_shared<const std::vector<float>>(std::move(values));
    return {DType::f32, rows, cols, std::as_bytes(std::span(*owner)), owner};
}

Factor stored(const StoredTensor* tensor) {
    if (!tensor || !tensor->dtype)
        return {};
    const std::int64_t rows = tensor->shape.empty() ? 1 : tensor->shape.front();
    std::int64_t cols = 1;
    for (std::size_t axis = 1; axis < tensor->shape.size(); ++axis)
        cols *= tensor->shape[axis];
    if (std::min(rows, cols) < 1 || std::max(rows, cols) > max_side)
        return {};
    return {rows, cols, [=, dtype = *tensor->dtype] { return stored_values(*tensor, dtype, rows, cols); }};
}

Factor reshaped(const Factor& a, std::int64_t rows, std::int64_t cols) {
    if (!a || a.rows * a.cols != rows * cols)
        return {};
    return {rows, cols, [=] {
                Weight::Values values = a.values();
                values.rows = rows;
                values.cols = cols;
                return values;
            }};
}

Factor rows_of(const Factor& a, std::int64_t first, std::int64_t count) {
    if (!a || first + count > a.rows)
        return {};
    return {count, a.cols, [=] {
                Weight::Values values = a.values();
                const std::size_t row_bytes = bytes_of(values.dtype, a.cols);
                values.rows = count;
                values.bytes = values.bytes.subspan(first * row_bytes, count * row_bytes);
                return values;
            }};
}

Factor transposed(const Factor& a) {
    const auto values = [=] {
        const std::vector<float> in = floats_of(a);
        std::vector<float> out(in.size());
        for (std::int64_t i = 0; i < a.rows; ++i)
            for (std::int64_t j = 0; j < a.cols; ++j)
                out[j * a.rows + i] = in[i * a.cols + j];
        return owning(a.cols, a.rows, std::move(out));
    };
    return {a.cols, a.rows, values};
}

Factor operator*(const Factor& a, const Factor& b) {
    if (!a || a.cols != b.rows)
        return {};
    const auto values = [=] {
        const std::vector<float> left = floats_of(a), right = floats_of(b);
        std::vector<float> out(a.rows * b.cols);
        for (std::int64_t i = 0; i < a.rows; ++i)
            for (std::int64_t k = 0; k < a.cols; ++k)
                for (std::int64_t j = 0; j < b.cols; ++j)
                    out[i * b.cols + j] += left[i * a.cols + k] * right[k * b.cols + j];
        return owning(a.rows, b.cols, std::move(out));
    };
    return {a.rows, b.cols, values};
}

Factor with_core(const Factor& core, const Factor& inputs) {
    if (!core || !inputs || core.cols % inputs.rows != 0)
        return {};
    const std::int64_t taps = core.cols / inputs.rows, cols = inputs.cols * taps;
    if (cols > max_side)
        return {};
    const auto values = [=] {
        const std::vector<float> left = floats_of(core), right = floats_of(inputs);
        std::vector<float> out(core.rows * cols);
        for (std::int64_t i = 0; i < core.rows; ++i)
            for (std::int64_t k = 0; k < inputs.rows; ++k)
                for (std::int64_t j = 0; j < inputs.cols; ++j)
                    for (std::int64_t tap = 0; tap < taps; ++tap)
                        out[i * cols + j * taps + tap] +=
                            left[i * core.cols + k * taps + tap] * right[k * inputs.cols + j];
        return owning(core.rows, cols, std::move(out));
    };
    return {core.rows, cols, values};
}

std::vector<float> floats_of(const Factor& a) {
    const Weight::Values values = a.values();
    return decoded(values.dtype, values.bytes);
}

} // namespace tintype::adapters
