#pragma once

#include "render/adapters/factor.h"
#include "render/adapters/lora.h"
#include "tests/render/weights/fake_model.h"

#include <cmath>

namespace tintype::test {

inline const std::filesystem::path adapter_references = source_dir / "tests/reference/adapters";

struct Filled {
    std::string name;
    std::vector<std::int64_t> shape;
    std::vector<float> values;
    DType dtype = DType::f32;
};

inline std::filesystem::path write_tensors(const std::filesystem::path& path, const std::vector<Filled>& tensors,
                                           const nlohmann::json& metadata = nlohmann::json::object()) {
    nlohmann::json header{{"__metadata__", metadata}};
    std::string data;
    for (const auto& [name, shape, values, dtype] : tensors) {
        const std::size_t begin = data.size();
        data.resize(begin + values.size() * size_of(dtype));
        if (dtype == DType::f64)
            std::memcpy(&data[begin], std::vector<double>(values.begin(), values.end()).data(), data.size() - begin);
        else
            encode(dtype, values, reinterpret_cast<std::byte*>(&data[begin]));
        header[name] = {{"dtype", name_of(dtype)}, {"shape", shape}, {"data_offsets", {begin, data.size()}}};
    }
    return write_file(path, framed(header.dump()) + data);
}

inline std::vector<float> values_of(const StoredTensor& tensor) {
    return adapters::floats_of(adapters::stored(&tensor));
}

/// One element of the product of a patch's factors.
inline double product_at(const Weight::Patch& patch, std::int64_t row, std::int64_t col) {
    const auto at = [&](std::size_t factor, std::int64_t i, std::int64_t j) {
        const Weight::Values& matrix = patch.factors.at(factor);
        float value = 0;
        decode(matrix.dtype, &matrix.bytes[(i * matrix.cols + j) * size_of(matrix.dtype)], {&value, 1});
        return double{value};
    };
    const auto pair_at = [&](std::size_t first) {
        double sum = 0;
        for (std::int64_t k = 0; k < patch.factors[first].cols; ++k)
            sum += at(first, row, k) * at(first + 1, k, col);
        return sum;
    };
    using enum Weight::Patch::Product;
    if (patch.product == kronecker) {
        const Weight::Values& b = patch.factors.at(1);
        row += patch.first_row;
        return at(0, row / b.rows, col / b.cols) * at(1, row % b.rows, col % b.cols);
    }
    return patch.product == whole ? at(0, row, col) : pair_at(0) * (patch.product == hadamard ? pair_at(2) : 1);
}

/// A tensor with its patches, by the plain reading of weight.h. The op table holds the backends to the same.
inline std::vector<float> patched(const StoredTensor& tensor, const AppliedLoras& applied) {
    std::vector<float> weight = values_of(tensor);
    const auto found = applied.patches.find(&tensor);
    if (found == applied.patches.end())
        return weight;
    const std::int64_t size = std::ssize(weight), cols = size / tensor.shape.front();
    for (const Weight::Patch& patch : found->second) {
        std::vector<double> changed(weight.size());
        for (std::int64_t i = 0; i < size; ++i)
            changed[i] = weight[i] + patch.scale * product_at(patch, i / cols, i % cols);
        if (const auto& magnitude = patch.magnitude) {
            const auto group = [&](std::int64_t i) {
                return magnitude->rows > 1 ? i / cols : i % cols / (cols / magnitude->cols);
            };
            std::vector<float> lengths(magnitude->rows * magnitude->cols);
            decode(magnitude->dtype, magnitude->bytes.data(), lengths);
            std::vector<double> squares(lengths.size());
            for (std::int64_t i = 0; i < size; ++i)
                squares[group(i)] += changed[i] * changed[i];
            for (std::int64_t i = 0; i < size; ++i)
                changed[i] *= lengths[group(i)] / std::sqrt(squares[group(i)]);
        }
        for (std::int64_t i = 0; i < size; ++i)
            weight[i] += static_cast<float>(patch.strength * (changed[i] - weight[i]));
    }
    return weight;
}

inline float largest_difference(std::span<const float> a, std::span<const float> b) {
    float largest = a.size() == b.size() ? 0 : INFINITY;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
        largest = std::isfinite(a[i] - b[i]) ? std::max(largest, std::abs(a[i] - b[i])) : INFINITY;
    return largest;
}

} // namespace tintype::test
