#include "render/check/case.h"

#include <algorithm>
#include <format>

namespace tintype::check {
namespace {

using enum DType;
using Product = PatchPart::Product;

/// As in real weights. The steps of the larger blocks are then subnormal in f16.
constexpr double weight_deviation = 0.02;

/// A prepared weight shows only through an op that reads it: a linear layer, a convolution or a gather.
struct PreparedRow {
    WeightKind kind;
    std::int64_t rows, inputs;
    std::vector<Part> parts;
};

std::vector<PreparedRow> prepared_rows() {
    using enum WeightKind;
    return {
        // Blocks that run on into the next row, and parts that end within a vector of rows.
        {matrix, 104, 72, {{q8_0, 12, 72}, {q4_0, 4, 72}, {q4_1, 4, 64}, {q5_0, 76, 72}, {q5_1, 4, 72, 0.5F}}},
        {matrix, 40, 704, {{q2_k, 4, 704}, {q3_k, 4, 704}, {q4_k, 12, 704}, {q5_k, 4, 704}, {q6_k, 12, 704}}},
        {matrix, 72, 40, {{f8_e4m3, 30, 40, 0.37F}, {f8_e5m2, 3, 37, 3}, {f16, 35, 40, -2}, {bf16, 1, 32}}},
        {filter, 96, 80, {{q4_k, 16, 80}, {q8_0, 68, 72}, {f8_e4m3, 3, 80, 0.37F}, {f16, 7, 77, 2}}},
        {table, 45, 96, {{q6_k, 8, 96}, {q4_0, 36, 88}, {f8_e5m2, 1, 96, 0.37F}}},
    };
}

struct ExpandRow {
    Part part;
    std::optional<DType> row_factors{};
};

constexpr std::array expand_rows{
    ExpandRow{{q8_0, 28, 88}},      ExpandRow{{q4_0, 28, 88}},         ExpandRow{{q4_1, 28, 88}},
    ExpandRow{{q5_0, 32, 77}},      ExpandRow{{q5_1, 28, 88}},         ExpandRow{{q2_k, 64, 180}},
    ExpandRow{{q3_k, 64, 180}},     ExpandRow{{q4_k, 192, 180}},       ExpandRow{{q5_k, 64, 180}},
    ExpandRow{{q6_k, 64, 180}},     ExpandRow{{f16, 77, 43}},          ExpandRow{{bf16, 1, 1}},
    ExpandRow{{f32, 13, 1, 0.37F}}, ExpandRow{{f8_e4m3, 77, 27}, f32}, ExpandRow{{f8_e5m2, 130, 5}, bf16},
    ExpandRow{{q8_0, 32, 36}, f16},
};

struct PatchRow {
    Product product;
    std::int64_t rows, cols;
    std::vector<Part> factors;
    int first_row = 0;
};

std::vector<PatchRow> patch_rows() {
    using enum Product;
    return {
        {whole, 77, 1, {{f16, 77, 1}}},
        {whole, 130, 531, {{bf16, 130, 531}}},
        {low_rank, 1, 1, {{f32, 1, 1}, {f32, 1, 1}}},
        {low_rank, 130, 531, {{f16, 130, 19}, {bf16, 19, 531}}},
        {low_rank, 64, 128, {{bf16, 64, 128}, {f32, 128, 128}}},
        {hadamard, 70, 81, {{f16, 70, 4}, {f16, 4, 81}, {f32, 70, 17}, {bf16, 17, 81}}},
        {kronecker, 132, 540, {{f32, 4, 12}, {f16, 33, 45}}},
        {kronecker, 70, 540, {{bf16, 4, 12}, {f32, 33, 45}}, 41},
    };
}

struct RescaleRow {
    std::int64_t rows, cols;
    Part magnitude;
    double deviation = 1; ///< Of what was patched.
};

constexpr std::array rescale_rows{
    RescaleRow{13, 531, {f16, 13, 1}}, RescaleRow{77, 1, {f32, 77, 1}},   RescaleRow{77, 130, {bf16, 1, 130}},
    RescaleRow{37, 117, {f32, 1, 13}}, RescaleRow{9, 40, {f32, 9, 1}, 0},
};

Operand stored(const Part& part, double deviation = 1) {
    return {.rows = part.rows, .cols = part.cols, .deviation = deviation, .stored = part.dtype};
}

std::string list_of(std::span<const Part> parts) {
    std::string names;
    for (const Part& part : parts)
        names +=
            std::format(" {}:{}x{}", name_of(part.dtype), part.rows, part.cols) + mention(part.factor != 1, "scaled");
    return names;
}

Case weight_case(const PreparedRow& row) {
    const Operand weight{
        .rows = row.rows, .cols = row.inputs, .deviation = weight_deviation, .weight = row.kind, .parts = row.parts};
    const std::string parts = list_of(row.parts);
    if (row.kind == WeightKind::table) {
        Operand indices{row.rows, 1};
        for (int i = 0; i < row.rows; ++i)
            indices.integers.push_back(i);
        return {"part: a table from" + parts, Gather{}, row.rows, row.inputs, {weight, indices}};
    }
    const bool is_filter = row.kind == WeightKind::filter;
    return {.name = (is_filter ? "part: a filter from" : "part: a matrix from") + parts,
            .params = is_filter ? OpParams(Conv2d{1, 3, 4, 3, 4}) : Linear{},
            .rows = 12,
            .cols = row.rows,
            .in = {Operand{12, row.inputs}, weight},
            .roundings = 2,
            .terms = row.inputs * taps_of(row.kind)};
}

Case weight_case(const ExpandRow& row) {
    const Part& part = row.part;
    return {
        .name = "expand_part" + list_of({&part, 1}) + mention(row.row_factors.has_value(), "by rows"),
        .params = ExpandPart{part.factor},
        .rows = part.rows,
        .cols = part.cols,
        .in = {stored(part, weight_deviation), row.row_factors ? stored({*row.row_factors, part.rows, 1}) : Operand{}},
        .roundings = row.row_factors || part.factor != 1 ? 1 : 0,
        .in_f32 = true};
}

Case weight_case(const PatchRow& row) {
    constexpr std::array names{"whole", "low_rank", "hadamard", "kronecker"};
    Case test{
        .name = std::format("patch_part {}{}", names.at(static_cast<std::size_t>(row.product)), list_of(row.factors)) +
                mention(row.first_row > 0, "later rows"),
        .params = PatchPart{row.product, -0.7F, row.first_row},
        .rows = row.rows,
        .cols = row.cols,
        .in = {stored({f32, row.rows, row.cols})},
        .terms = row.product == Product::whole ? 1 : row.factors[0].cols,
        .in_f32 = true};
    std::ranges::transform(row.factors, test.in.begin() + PatchPart::a, [](const Part& part) { return stored(part); });
    return test;
}

Case weight_case(const RescaleRow& row) {
    const Part values{f32, row.rows, row.cols};
    return {.name = std::format("rescale_part {}x{} to{}", row.rows, row.cols, list_of({&row.magnitude, 1})) +
                    mention(row.deviation == 0, "of zeros"),
            .params = RescalePart{row.magnitude.rows > 1, 0.7F},
            .rows = row.rows,
            .cols = row.cols,
            .in = {stored(values), stored(values, row.deviation), stored(row.magnitude, 10)},
            .terms = row.rows * row.cols / (row.magnitude.rows * row.magnitude.cols),
            .in_f32 = true};
}

} // namespace

std::vector<Case> weight_cases() {
    std::vector<Case> cases;
    const auto add = [&](const auto& rows) {
        for (const auto& row : rows)
            cases.push_back(weight_case(row));
    };
    add(prepared_rows());
    add(expand_rows);
    add(patch_rows());
    add(rescale_rows);
    return cases;
}

} // namespace tintype::check
