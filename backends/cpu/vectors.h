#pragma once

#include "backends/api/ops.h"

#include <span>

// Vectorised loops over one row, which is held in f32 while it is worked on. A dtype here is f32 or bf16.

namespace tintype::cpu {

using Floats = std::span<float>;

void load(DType dtype, const std::byte* from, Floats values);
void store(DType dtype, Floats values, std::byte* to);
void add(Floats values, DType dtype, const std::byte* terms);
void multiply(Floats values, DType dtype, const std::byte* factors);
void activate(Floats values, Activation activation);

/// value = (value + shift) * scale
void shift_and_scale(Floats values, float shift, float scale);
/// value = (value - mean) * scale + bias, with one of each for every value.
void normalise(Floats values, const float* means, const float* scales, const float* biases);
float mean_of(Floats values);
float variance_of(Floats values, float mean);
/// Adds each value and its square to totals of its own.
void add_moments(Floats values, double* sums, double* squares);

/// Scales the values and returns the greatest. It may pass over NaNs.
float scale_and_find_peak(Floats values, float scale);
/// value = exp(value - peak). Returns their sum.
float exponentiate(Floats values, float peak);

} // namespace tintype::cpu
