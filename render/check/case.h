#pragma once

#include "backends/api/ops.h"
#include "render/check/reference.h"

#include <optional>
#include <string>

namespace tintype::check {

/// One tensor of a file, of those that make up a weight. For a filter, cols does not count the taps.
struct Part {
    DType dtype;
    std::int64_t rows, cols;
    float factor = 1;
};

/// The shape of an input, and what fills it.
struct Operand {
    std::int64_t rows = 0; ///< 0: absent.
    std::int64_t cols = 0;
    double deviation = 1;
    double mean = 0;
    bool uneven = false;          ///< The mean drifts along rows and columns, so that no two groups are alike.
    std::optional<double> flaw{}; ///< Replaces one value.
    std::int64_t masked = 0;      ///< So many columns, from the first, are far below all others.
    std::optional<WeightKind> weight{};
    std::vector<Part> parts{};     ///< Of a weight. Without any, it comes whole and in f32.
    std::vector<int> integers{};   ///< Makes it dense i32, with these values.
    std::optional<DType> stored{}; ///< Makes it dense, as a file holds it in this type.
    bool in_f32 = false;           ///< It is laid out as an activation is, but always in f32.
};

struct Case {
    std::string name;
    OpParams params;
    std::int64_t rows, cols; ///< Of the output.
    std::array<Operand, max_op_inputs> in;

    // What the tolerance is derived from; see accuracy.h.
    int roundings = 1;
    std::int64_t terms = 1;
    double condition = 1;

    bool exceeds_f16 = false; ///< Only for types with the range of f32.
    bool in_f32 = false;      ///< The output is dense f32, whatever the activations.
};

/// A deviation at which most values overflow f16.
constexpr double vast_deviation = 2e5;

/// linear, conv2d and attention, and the weights of the first two.
std::vector<Case> heavy_cases();
std::vector<Case> light_cases();
/// The ops that make weights: quantised and scaled parts, and patches.
std::vector<Case> weight_cases();

/// For names: the text if the condition holds, after a space.
std::string mention(bool condition, std::string_view text);
std::string mention(Activation activation);

/// A part of a weight, as a file would hold it.
struct FiledPart {
    View view;
    std::vector<std::byte> bytes;
    float factor = 1;
};

/// A case with seeded numbers, all of which its type of activations holds exactly, and the right answer.
struct Problem {
    Problem(Case from, DType activations);

    Case test;
    DType dtype;
    Inputs in;
    std::array<std::vector<FiledPart>, max_op_inputs> parts;
    Matrix expected;
};

} // namespace tintype::check
