#include "backends/cpu/vectors.h"

#include "backends/api/curve.h"
#include "backends/platform/widest.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

namespace tintype::cpu {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// For x <= 0, within 3e-7, without branches or calls. Tiny results are zero, because subnormals slow down what
/// follows.
[[gnu::always_inline]] inline float exponential(float x) {
    // x = n ln 2 + r. Adding 1.5 * 2^23 rounds to a whole number, and leaves n + 127 in the lowest bits.
    constexpr float rounder = 0x1.8p23F + 127;
    const float shifted = x * std::numbers::log2e_v<float> + rounder;
    const float n = shifted - rounder;
    const float r = x - n * 0x1.62e4p-1F - n * 0x1.7f7d1cp-20F;
    const float series =
        1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
    const float result = series * std::bit_cast<float>(std::bit_cast<std::uint32_t>(shifted) << 23);
    return x < -80 ? 0 : result;
}

/// x * sigmoid(slope * x)
[[gnu::always_inline]] inline float swish(float x, float slope) {
    const float small = exponential(-std::abs(slope * x));
    return x * (x < 0 ? small : 1) / (1 + small);
}

/// With erfc from Abramowitz and Stegun's formula 7.1.26, which is within 1.5e-7.
[[gnu::always_inline]] inline float gelu(float x) {
    const float z = std::abs(x) * (std::numbers::sqrt2_v<float> / 2);
    const float t = 1 / (1 + 0.3275911F * z);
    const float series =
        t * (0.254829592F + t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F))));
    const float tail = 0.5F * series * exponential(-z * z);
    return x * (x < 0 ? tail : 1 - tail);
}

/// value = combine(value, other), for others of either dtype.
template <class Combine>
[[gnu::always_inline]] inline void merge(Floats values, DType dtype, const std::byte* others, Combine combine) {
    if (dtype == DType::f32) {
        const auto* wide = reinterpret_cast<const float*>(others);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = combine(values[i], wide[i]);
    } else {
        const auto* narrow = reinterpret_cast<const std::uint16_t*>(others);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = combine(values[i], std::bit_cast<float>(std::uint32_t{narrow[i]} << 16));
    }
}

} // namespace

void load(DType dtype, const std::byte* from, Floats values) {
    with_widest_vectors([=] { merge(values, dtype, from, [](float, float other) { return other; }); });
}

void store(DType dtype, Floats values, std::byte* to) {
    with_widest_vectors([=] {
        if (dtype == DType::f32) {
            std::memcpy(to, values.data(), values.size_bytes());
            return;
        }
        auto* narrow = reinterpret_cast<std::uint16_t*>(to);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto bits = std::bit_cast<std::uint32_t>(values[i]);
            narrow[i] = std::isnan(values[i]) ? 0x7fc0U : (bits + 0x7fffU + (bits >> 16 & 1U)) >> 16;
        }
    });
}

void add(Floats values, DType dtype, const std::byte* terms) {
    with_widest_vectors([=] { merge(values, dtype, terms, [](float value, float term) { return value + term; }); });
}

void multiply(Floats values, DType dtype, const std::byte* factors) {
    with_widest_vectors(
        [=] { merge(values, dtype, factors, [](float value, float factor) { return value * factor; }); });
}

void activate(Floats values, Activation activation) {
    with_widest_vectors([=] {
        if (activation == Activation::gelu) {
            for (float& value : values)
                value = gelu(value);
        } else if (activation == Activation::tanh_gelu) {
            constexpr Curve curve = curve_of(Activation::tanh_gelu);
            for (float& value : values)
                value = swish(value, curve.a + curve.b * value * value);
        } else if (activation == Activation::relu) {
            for (float& value : values)
                value = std::max(value, 0.0F); // In this order, a NaN stays one.
        } else if (activation == Activation::leaky_relu) {
            for (float& value : values)
                value = std::max(value, leaky_slope * value);
        } else if (activation != Activation::none) {
            const float slope = activation == Activation::quick_gelu ? 1.702F : 1.0F;
            for (float& value : values)
                value = swish(value, slope);
        }
    });
}

void shift_and_scale(Floats values, float shift, float scale) {
    with_widest_vectors([=] {
        for (float& value : values)
            value = (value + shift) * scale;
    });
}

void normalise(Floats values, const float* means, const float* scales, const float* biases) {
    with_widest_vectors([=] {
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = (values[i] - means[i]) * scales[i] + biases[i];
    });
}

float mean_of(Floats values) {
    return with_widest_vectors([=] {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (std::size_t i = 0; i < values.size(); ++i)
            sum += values[i];
        return sum / static_cast<float>(values.size());
    });
}

float variance_of(Floats values, float mean) {
    return with_widest_vectors([=] {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (std::size_t i = 0; i < values.size(); ++i)
            sum += (values[i] - mean) * (values[i] - mean);
        return sum / static_cast<float>(values.size());
    });
}

void add_moments(Floats values, double* sums, double* squares) {
    with_widest_vectors([=] {
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double value = values[i];
            sums[i] += value;
            squares[i] += value * value;
        }
    });
}

float scale_and_find_peak(Floats values, float scale) {
    return with_widest_vectors([=] {
        float peak = -infinity;
#pragma omp simd reduction(max : peak)
        for (std::size_t i = 0; i < values.size(); ++i) {
            const float value = values[i] * scale;
            values[i] = value;
            peak = value > peak ? value : peak;
        }
        return peak;
    });
}

float exponentiate(Floats values, float peak) {
    return with_widest_vectors([=] {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = exponential(values[i] - peak);
            sum += values[i];
        }
        return sum;
    });
}

} // namespace tintype::cpu
