#pragma once

#include "render/pipeline/settings.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace tintype {

bool all_finite(std::span<const float> values);

/// Throws not_finite, blaming `source` ("The decoder"), if a value is a NaN or an infinity.
void require_finite(std::span<const float> values, std::string_view source);

/// The nearest from 0 to 255. A NaN becomes 0.
inline std::uint8_t to_level(float value) {
    return static_cast<std::uint8_t>(std::min(255.0F, std::max(0.0F, value + 0.5F)));
}

/// Of values that run from `black` to 1.
void to_levels(std::span<const float> values, float black, std::uint8_t* levels);

/// From red, green and blue planes that run from -1 to 1.
Pixels to_pixels(std::span<const float> planes, int width, int height);
/// To such planes, or to those that start at another `black`.
std::vector<float> to_planes(const Pixels& pixels, float black = -1);

} // namespace tintype
