#include "render/check/accuracy.h"

#include <cmath>
#include <format>

namespace tintype::check {
namespace {

constexpr double worst_element_tolerances = 8;

double unit_roundoff(DType dtype) {
    if (dtype == DType::bf16)
        return 0x1p-8;
    return dtype == DType::f16 ? 0x1p-11 : 0x1p-24;
}

/// A norm feels the error of a mean in deviations, and that of a variance in variances. Measured together as they
/// are, a large mean would hide a wrong variance. In those units the right answer is all ones.
void standardise(Matrix& actual, Matrix& expected) {
    for (std::size_t i = 0; i < expected.values.size(); i += 2) {
        const double mean = expected.values[i];
        const double variance = expected.values[i + 1];
        if (!std::isfinite(variance))
            continue;
        actual.values[i] = 1 + (actual.values[i] - mean) / std::sqrt(variance);
        actual.values[i + 1] /= variance;
        expected.values[i] = expected.values[i + 1] = 1;
    }
}

double root_mean_square(const std::vector<double>& values) {
    double squares = 0;
    for (const double value : values)
        squares += std::isfinite(value) ? value * value : 0;
    return std::sqrt(squares / static_cast<double>(values.size()));
}

} // namespace

double tolerance_of(const Problem& problem, const Tier& tier) {
    const Case& test = problem.test;
    if (test.roundings == 0)
        return 0;
    const bool is_product = std::holds_alternative<Linear>(test.params) || std::holds_alternative<Conv2d>(test.params);
    const bool sums_in_f16 = is_product && tier.f16_sum_terms > 0 && problem.dtype == tier.activations;
    const double f16_sums = sums_in_f16 ? std::sqrt((tier.f16_sum_terms + 1) / 6.0) : 0;
    // Each operand's steps are 1/127 of a peak of up to four deviations, and a gate doubles what they cost.
    const auto* linear = std::get_if<Linear>(&test.params);
    const double eight_bits =
        linear != nullptr && linear->rough ? (linear->gated ? 2 : 1) * 4 / 127.0 / std::sqrt(6.0) : 0;
    return eight_bits + test.roundings * unit_roundoff(problem.dtype) + f16_sums * unit_roundoff(DType::f16) +
           test.condition * (16 + std::sqrt(test.terms)) * unit_roundoff(DType::f32);
}

OpResult measure(const Problem& problem, Matrix actual, const Tier& tier) {
    Matrix expected = problem.expected;
    if (std::holds_alternative<GroupStatistics>(problem.test.params))
        standardise(actual, expected);

    OpResult result{.name = problem.test.name, .tolerance = tolerance_of(problem, tier)};
    const double typical = root_mean_square(expected.values);
    std::vector<double> errors(expected.values.size());
    std::int64_t wrong = 0;
    for (std::int64_t i = 0; i < std::ssize(errors); ++i) {
        const double want = expected.values[i];
        const double got = actual.values[i];
        errors[i] = got - want;
        const double bound = worst_element_tolerances * result.tolerance * (std::abs(want) + typical);
        const bool right = std::isfinite(want) ? std::abs(errors[i]) <= bound : !std::isfinite(got);
        if (!right && wrong++ == 0)
            result.fault = std::format("row {}, column {} is {:.7g} instead of {:.7g}", i / expected.cols,
                                       i % expected.cols, got, want);
    }
    if (wrong > 1)
        result.fault += std::format(", and {} more of {} elements are wrong", wrong - 1, errors.size());
    result.error = root_mean_square(errors) / typical;
    return result;
}

} // namespace tintype::check
