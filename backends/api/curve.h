#pragma once

#include "backends/api/ops.h"

namespace tintype {

/// Every activation as x * sigmoid(x * (a + b x^2 + c x^4)), with x^2 held under 50, so that GPU kernels need no
/// branch. None has a = 0, and a leaky ReLU has its slope as -a.
struct Curve {
    float a, b, c;
};

constexpr Curve curve_of(Activation activation) {
    // In the order of Activation. The polynomial keeps within 2.6e-5 of the exact GELU, far below f16's rounding.
    // ReLU's sigmoid is so steep that it is a step.
    constexpr std::array<Curve, 7> curves{{{0},
                                           {1},
                                           {1.595015768F, 0.074011292F, -0.000703034F},
                                           {1.702F},
                                           {0x1p40F},
                                           {1.595769122F, 0.071354816F},
                                           {-leaky_slope}}};
    return curves.at(static_cast<std::size_t>(activation));
}

} // namespace tintype
