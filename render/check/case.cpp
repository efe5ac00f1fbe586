#include "render/check/case.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

namespace tintype::check {
namespace {

using Random = std::mt19937;

/// Uniform, with a mean of 0 and a deviation of 1. The standard's distributions differ between libraries.
double draw(Random& random) {
    return (static_cast<double>(random()) * 0x1p-31 - 1) * std::numbers::sqrt3;
}

template <class Stored>
void write_as(std::span<const float> values, std::byte* bytes) {
    for (const float value : values) {
        const auto stored = static_cast<Stored>(value);
        std::memcpy(bytes, &stored, sizeof stored);
        bytes += sizeof stored;
    }
}

void write_nearest_bytes(DType dtype, std::span<const float> values, std::byte* bytes) {
    std::array<float, 256> meanings{};
    for (std::size_t code = 0; code < meanings.size(); ++code) {
        const auto byte = static_cast<std::byte>(code);
        decode(dtype, &byte, {&meanings.at(code), 1});
    }
    for (const float value : values) {
        const auto nearest = std::ranges::min_element(meanings, {}, [&](float x) { return std::abs(x - value); });
        *bytes++ = static_cast<std::byte>(nearest - meanings.begin());
    }
}

/// Stores the values in any dtype, and changes them to what was stored.
std::vector<std::byte> round_to(DType dtype, std::span<float> values) {
    std::vector<std::byte> bytes(values.size() * size_of(dtype));
    if (dtype == DType::f64)
        write_as<double>(values, bytes.data());
    else if (dtype == DType::i64)
        write_as<std::int64_t>(values, bytes.data());
    else if (size_of(dtype) == 1)
        write_nearest_bytes(dtype, values, bytes.data());
    else
        encode(dtype, values, bytes.data());
    decode(dtype, bytes.data(), values);
    return bytes;
}

std::vector<float> draw_values(const Operand& operand, std::int64_t rows, std::int64_t cols, DType dtype,
                               Random& random) {
    std::vector<float> values;
    values.reserve(rows * cols);
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t col = 0; col < cols; ++col) {
            const double drift =
                operand.uneven ? static_cast<double>(row) / static_cast<double>(rows) + std::sin(col / 7 + col % 3) / 2
                               : 0;
            const double mean = col < operand.masked ? -1e9 : operand.mean;
            values.push_back(static_cast<float>(mean + operand.deviation * (draw(random) + drift)));
        }
    }
    if (operand.flaw)
        values[values.size() / 3] = static_cast<float>(*operand.flaw);
    round_to(dtype, values);
    return values;
}

/// Blocks of random bits, so that every field takes every value, drawn until their values are of the right size.
std::vector<std::byte> draw_blocks(DType dtype, double deviation, std::span<float> values, Random& random) {
    std::vector<std::byte> bytes(bytes_of(dtype, values.size()));
    for (std::size_t first = 0; first < values.size();) {
        const std::span block = std::span(bytes).subspan(bytes_of(dtype, first), size_of(dtype));
        const std::span decoded = values.subspan(first, block_of(dtype));
        std::ranges::generate(block, [&] { return static_cast<std::byte>(random()); });
        decode(dtype, block.data(), decoded);
        if (std::ranges::all_of(decoded, [&](float value) { return std::abs(value) < 4 * deviation; }) &&
            std::ranges::any_of(decoded, [&](float value) { return std::abs(value) > deviation / 2; }))
            first += decoded.size();
    }
    return bytes;
}

/// Adds a part to those filed, and returns its values. Unless they are quantised, `dtype` holds them exactly.
std::vector<float> draw_part(const Operand& operand, const Part& part, DType dtype, Random& random,
                             std::vector<FiledPart>& filed) {
    const bool quantised = block_of(part.dtype) > 1;
    std::vector<float> values = quantised ? std::vector<float>(part.rows * part.cols)
                                          : draw_values(operand, part.rows, part.cols, dtype, random);
    filed.push_back(
        {{part.dtype, part.rows, part.cols, part.cols},
         quantised ? draw_blocks(part.dtype, operand.deviation, values, random) : round_to(part.dtype, values),
         part.factor});
    return values;
}

Matrix draw_weight(const Operand& operand, DType dtype, Random& random, std::vector<FiledPart>& filed) {
    const std::int64_t taps = operand.weight == WeightKind::filter ? 9 : 1;
    const std::vector<Part> whole{{DType::f32, operand.rows, operand.cols}};
    Matrix weight(operand.rows, operand.cols * taps);
    std::int64_t first = 0;
    for (const Part& part : operand.parts.empty() ? whole : operand.parts) {
        const std::int64_t cols = part.cols * taps;
        std::vector<float> values =
            draw_part(operand, {part.dtype, part.rows, cols, part.factor}, dtype, random, filed);
        for (float& value : values)
            value *= part.factor;
        round_to(dtype, values);
        for (std::int64_t row = 0; row < part.rows; ++row)
            std::copy_n(&values[row * cols], cols, &weight(first + row, 0));
        first += part.rows;
    }
    return weight;
}

} // namespace

std::string mention(bool condition, std::string_view text) {
    return condition ? " " + std::string(text) : "";
}

std::string mention(Activation activation) {
    constexpr std::array names{"", " silu", " gelu", " quick_gelu", " relu", " tanh_gelu", " leaky_relu"};
    return names.at(static_cast<std::size_t>(activation));
}

Problem::Problem(Case from, DType activations) : test(std::move(from)), dtype(test.in_f32 ? DType::f32 : activations) {
    std::seed_seq seed(test.name.begin(), test.name.end());
    Random random(seed);
    for (std::size_t i = 0; i < max_op_inputs; ++i) {
        const Operand& operand = test.in.at(i);
        if (operand.rows == 0)
            continue;
        if (operand.weight) {
            in.at(i) = draw_weight(operand, activations, random, parts.at(i));
            continue;
        }
        in.at(i) = Matrix(operand.rows, operand.cols);
        if (operand.stored)
            std::ranges::copy(
                draw_part(operand, {*operand.stored, operand.rows, operand.cols}, DType::f32, random, parts.at(i)),
                in.at(i).values.begin());
        else if (operand.integers.empty())
            std::ranges::copy(
                draw_values(operand, operand.rows, operand.cols, operand.in_f32 ? DType::f32 : activations, random),
                in.at(i).values.begin());
        else
            std::ranges::copy(operand.integers, in.at(i).values.begin());
    }
    if (const auto* norm = std::get_if<GroupNorm>(&test.params)) {
        Matrix& statistics = in[GroupNorm::statistics];
        statistics = reference(GroupStatistics{norm->batch, norm->groups}, in, statistics.rows, statistics.cols);
        for (double& value : statistics.values)
            value = static_cast<float>(value);
    }
    expected = reference(test.params, in, test.rows, test.cols);
}

} // namespace tintype::check
