#include "render/check/case.h"

#include <cmath>
#include <format>
#include <limits>

namespace tintype::check {
namespace {

using enum Activation;
using enum DType;
using Combine = Elementwise::Combine;

constexpr float epsilon = 1e-5F;

/// Kinds of input that trip up a careless kernel.
struct Values {
    std::string_view name;
    double deviation = 1;
    double mean = 0;
    std::optional<double> flaw{};
};

constexpr Values usual{""};
constexpr Values offset{" offset", 1, 50}; // Squaring before subtracting the mean loses the variance.
constexpr Values faint{" faint", 0.003};   // The variance is about epsilon.
constexpr Values loud{" loud", 1000};      // Squares overflow f16, and exponentials f32.
constexpr Values beyond_f16{" vast", vast_deviation};
constexpr Values values_with_nan{" nan", 1, 0, std::numeric_limits<double>::quiet_NaN()};
constexpr Values with_infinity{" infinity", 1, 0, std::numeric_limits<double>::infinity()};

/// Each row is a case for the statistics and one for the norm.
struct GroupRow {
    int batch, pixels, channels, groups;
    Activation activation = none;
    Values values = usual;
};

constexpr std::array group_rows{
    GroupRow{1, 1, 320, 32},
    GroupRow{2, 285, 32, 32, silu},
    GroupRow{3, 77, 8, 2},
    GroupRow{1, 285, 128, 32, silu},
    GroupRow{2, 285, 320, 32, silu},
    GroupRow{3, 63, 96, 8, gelu},
    GroupRow{2, 64, 1280, 32, quick_gelu},
    GroupRow{1, 35, 1920, 32},
    GroupRow{2, 77, 2560, 32, silu},
    GroupRow{1, 130, 72, 1},
    GroupRow{1, 40001, 32, 8, silu},
    GroupRow{2, 1031, 320, 32, none, offset},
    GroupRow{1, 16400, 32, 32, silu, offset},
    GroupRow{2, 77, 96, 8, none, faint},
    GroupRow{2, 285, 128, 32, silu, loud},
    GroupRow{2, 285, 128, 32, silu, beyond_f16},
    GroupRow{2, 77, 96, 8, silu, values_with_nan},
};

enum NormOption : std::uint8_t {
    rms = 1,
    weighted = 2,
    biased = 4,
    multiplied = 8,
    shifted = 16, ///< The addend is a single row.
    added = 32,   ///< It has all rows.
};

struct NormRow {
    std::int64_t rows, cols;
    unsigned options = weighted | biased;
    Values values = usual;
};

constexpr std::array norm_rows{
    NormRow{1, 8},
    NormRow{285, 8},
    NormRow{130, 72, 0},
    NormRow{4099, 320},
    NormRow{77, 768, weighted},
    NormRow{77, 1288, biased},
    NormRow{3, 2560},
    NormRow{19, 4096},
    NormRow{77, 640, weighted | biased, offset},
    NormRow{77, 320, weighted | biased, faint},
    NormRow{77, 1280, weighted | biased, loud},
    NormRow{77, 320, weighted | biased, beyond_f16},
    NormRow{77, 96, weighted | biased, with_infinity},
    // Modulation, and RMS normalisation.
    NormRow{1, 8, rms | multiplied | shifted},
    NormRow{77, 768, weighted | multiplied | shifted},
    NormRow{19, 3072, multiplied | shifted},
    NormRow{130, 72, weighted | biased | multiplied | added},
    NormRow{285, 40, shifted},
    NormRow{19, 3840, rms | weighted | multiplied},
    NormRow{37, 3840, rms | weighted | multiplied | added},
    NormRow{19, 4096, rms | weighted},
    NormRow{1031, 136, rms | added},
    NormRow{19, 640, rms | weighted, offset},
    NormRow{19, 320, rms | weighted, faint},
    NormRow{19, 2560, rms | weighted | multiplied, loud},
    NormRow{19, 320, rms | weighted | multiplied | added, beyond_f16},
    NormRow{19, 96, rms | weighted, values_with_nan},
};

struct RopeRow {
    std::int64_t batch, tokens, heads, head_size;
    bool by_halves = false;
    Values values = usual;
};

constexpr std::array rope_rows{
    RopeRow{1, 1, 1, 8},
    RopeRow{1, 1, 1, 16, true},
    RopeRow{1, 1031, 3, 16},
    RopeRow{3, 77, 5, 32, true},
    RopeRow{2, 37, 3, 24},
    RopeRow{2, 37, 3, 48, true},
    RopeRow{1, 130, 2, 64},
    RopeRow{2, 19, 3, 128},
    RopeRow{1, 37, 30, 128},
    RopeRow{2, 19, 8, 128, true},
    RopeRow{1, 19, 2, 200},
    RopeRow{2, 9, 3, 256, true},
    RopeRow{1, 19, 3, 64, true, faint},
    RopeRow{1, 19, 3, 128, false, loud},
    RopeRow{1, 19, 3, 128, true, beyond_f16},
    RopeRow{1, 19, 3, 32, false, values_with_nan},
};

struct ElementwiseRow {
    std::int64_t rows, cols, rows_of_b;
    Elementwise op;
    Values values = usual;
};

constexpr std::array elementwise_rows{
    ElementwiseRow{1, 8, 0, {Combine::none, silu}},
    ElementwiseRow{77, 72, 0, {Combine::none, none}},
    ElementwiseRow{77, 1288, 0, {Combine::none, gelu}},
    ElementwiseRow{130, 72, 0, {Combine::none, quick_gelu}},
    ElementwiseRow{130, 72, 0, {Combine::none, relu}},
    ElementwiseRow{77, 72, 0, {Combine::none, relu}, loud},
    ElementwiseRow{77, 72, 0, {Combine::none, leaky_relu}, values_with_nan},
    ElementwiseRow{77, 72, 0, {Combine::none, silu}, loud},
    ElementwiseRow{77, 72, 0, {Combine::none, gelu}, loud},
    ElementwiseRow{77, 72, 0, {Combine::none, quick_gelu}, loud},
    ElementwiseRow{130, 72, 0, {Combine::none, tanh_gelu}},
    ElementwiseRow{77, 72, 0, {Combine::none, tanh_gelu}, loud},
    ElementwiseRow{77, 72, 0, {Combine::none, tanh_gelu}, beyond_f16},
    ElementwiseRow{77, 72, 0, {Combine::none, silu}, values_with_nan},
    ElementwiseRow{77, 72, 0, {Combine::none, gelu}, with_infinity},
    ElementwiseRow{77, 72, 77, {Combine::multiply, silu}, beyond_f16},
    ElementwiseRow{4099, 320, 4099, {Combine::add, none}},
    ElementwiseRow{285, 96, 3, {Combine::add, silu}},
    ElementwiseRow{77, 8, 1, {Combine::add, none}},
    ElementwiseRow{130, 72, 130, {Combine::multiply, none}},
    ElementwiseRow{130, 320, 2, {Combine::multiply, gelu}},
};

struct GatherRow {
    std::int64_t rows, entries, cols;
    std::vector<Part> table{}; ///< Without parts, the source is an activation.
};

std::vector<GatherRow> gather_rows() {
    return {
        {1, 1, 8},
        {285, 77, 72},
        {2, 154, 1288},
        {154, 1031, 96, {{f32, 1031, 96}}},
        {77, 77, 768, {{f16, 77, 768}}},
        {130, 40, 16, {{bf16, 9, 13}, {f8_e4m3, 11, 13}, {i64, 7, 13}, {f64, 10, 13}}},
    };
}

struct CopyRow {
    std::int64_t rows, cols;
};

constexpr std::array copy_rows{CopyRow{1, 8}, CopyRow{77, 72}, CopyRow{4099, 320}, CopyRow{3, 5128}, CopyRow{70001, 8}};

Operand input(std::int64_t rows, std::int64_t cols, const Values& values) {
    return {rows, cols, values.deviation, values.mean, true, values.flaw};
}

Operand vector(std::int64_t size, double mean) {
    return {.rows = size, .cols = 1, .deviation = 0.5, .mean = mean, .weight = WeightKind::vector};
}

double condition_of(const Values& values) {
    return 1 + values.mean / values.deviation;
}

void add_cases(const GroupRow& row, std::vector<Case>& cases) {
    const std::string shape =
        std::format("{}x{}x{} in {}{}", row.batch, row.pixels, row.channels, row.groups, row.values.name);
    const Operand x = input(std::int64_t{row.batch} * row.pixels, row.channels, row.values);
    const Operand statistics{row.batch, std::int64_t{2} * row.groups};
    cases.push_back({.name = "group_statistics " + shape,
                     .params = GroupStatistics{row.batch, row.groups},
                     .rows = statistics.rows,
                     .cols = statistics.cols,
                     .in = {x},
                     .terms = row.pixels * row.channels / row.groups,
                     .condition = condition_of(row.values)});
    cases.push_back({.name = "group_norm " + shape + mention(row.activation),
                     .params = GroupNorm{row.batch, row.groups, epsilon, row.activation},
                     .rows = x.rows,
                     .cols = x.cols,
                     .in = {x, statistics, vector(x.cols, 1), vector(x.cols, 0)},
                     .condition = condition_of(row.values)});
}

void add_cases(const NormRow& row, std::vector<Case>& cases) {
    const auto has = [&](unsigned option) { return (row.options & option) != 0; };
    const Operand factors{has(multiplied) ? 1 : 0, row.cols};
    const Operand addend{has(added) ? row.rows : has(shifted) ? 1 : 0, row.cols};
    cases.push_back({.name = std::format("row_norm {}x{}{}", row.rows, row.cols, row.values.name) +
                             mention(has(rms), "rms") + mention(has(weighted), "weight") +
                             mention(has(biased), "bias") + mention(has(multiplied), "factors") +
                             mention(has(shifted), "shift") + mention(has(added), "residual"),
                     .params = RowNorm{epsilon, !has(rms)},
                     .rows = row.rows,
                     .cols = row.cols,
                     .in = {input(row.rows, row.cols, row.values), vector(has(weighted) ? row.cols : 0, 1),
                            vector(has(biased) ? row.cols : 0, 0), factors, addend},
                     .terms = row.cols,
                     .condition = has(rms) ? 1 : condition_of(row.values)});
}

void add_cases(const RopeRow& row, std::vector<Case>& cases) {
    const Operand x = input(row.batch * row.tokens, row.heads * row.head_size, row.values);
    const Operand turns{.rows = row.tokens, .cols = row.head_size, .deviation = 0.5, .in_f32 = true};
    cases.push_back({.name = std::format("rope {}x{}x{} heads of {}{}", row.batch, row.tokens, row.heads, row.head_size,
                                         row.values.name) +
                             mention(row.by_halves, "by halves"),
                     .params = Rope{epsilon, row.by_halves},
                     .rows = x.rows,
                     .cols = x.cols,
                     .in = {x, vector(row.head_size, 1), turns},
                     .terms = row.head_size});
}

void add_cases(const ElementwiseRow& row, std::vector<Case>& cases) {
    const std::string b = std::format("{} {} rows", row.op.combine == Combine::add ? "plus" : "times", row.rows_of_b);
    cases.push_back({.name = std::format("elementwise {}x{}{}", row.rows, row.cols, row.values.name) +
                             mention(row.rows_of_b > 0, b) + mention(row.op.activation),
                     .params = row.op,
                     .rows = row.rows,
                     .cols = row.cols,
                     .in = {input(row.rows, row.cols, row.values), {row.rows_of_b, row.cols}}});
}

void add_cases(const GatherRow& row, std::vector<Case>& cases) {
    Operand source{.rows = row.entries, .cols = row.cols, .deviation = 2, .parts = row.table};
    if (!row.table.empty())
        source.weight = WeightKind::table;
    Operand indices{row.rows, 1};
    for (std::int64_t i = 0; i < row.rows; ++i)
        indices.integers.push_back(static_cast<int>(row.entries - 1 - i * 103 % row.entries));
    cases.push_back({.name = std::format("gather {} of {}x{}", row.rows, row.entries, row.cols) +
                             mention(!row.table.empty(), "table"),
                     .params = Gather{},
                     .rows = row.rows,
                     .cols = row.cols,
                     .in = {source, indices},
                     .roundings = 0});
}

void add_cases(const CopyRow& row, std::vector<Case>& cases) {
    cases.push_back({.name = std::format("copy {}x{}", row.rows, row.cols),
                     .params = Copy{},
                     .rows = row.rows,
                     .cols = row.cols,
                     .in = {Operand{row.rows, row.cols}},
                     .roundings = 0});
}

} // namespace

std::vector<Case> light_cases() {
    std::vector<Case> cases;
    const auto add = [&](const auto& rows) {
        for (const auto& row : rows)
            add_cases(row, cases);
    };
    add(copy_rows);
    add(gather_rows());
    add(elementwise_rows);
    add(norm_rows);
    add(rope_rows);
    add(group_rows);
    for (Case& test : cases)
        test.exceeds_f16 = test.in[0].deviation == vast_deviation;
    return cases;
}

} // namespace tintype::check
