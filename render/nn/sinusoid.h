#pragma once

#include <cmath>
#include <vector>

namespace tintype::nn {

/// Cosines, then sines, of frequencies from 1 down towards 1/10,000.
inline void append_sinusoid(std::vector<float>& values, double number, int width) {
    const int half = width / 2;
    for (int i = 0; i < width; ++i) {
        const double angle = number * std::pow(10000.0, -static_cast<double>(i % half) / half);
        values.push_back(static_cast<float>(i < half ? std::cos(angle) : std::sin(angle)));
    }
}

} // namespace tintype::nn
