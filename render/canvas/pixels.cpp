#include "render/canvas/pixels.h"

#include "backends/platform/error.h"
#include "backends/platform/widest.h"

#include <algorithm>
#include <bit>
#include <format>

namespace tintype {

bool all_finite(std::span<const float> values) {
    return with_widest_vectors([=] {
        unsigned flaws = 0; // A loop that could end early would not be vectorised.
        for (const float value : values)
            flaws |= static_cast<unsigned>((std::bit_cast<std::uint32_t>(value) & 0x7f800000U) == 0x7f800000U);
        return flaws == 0;
    });
}

void require_finite(std::span<const float> values, std::string_view source) {
    if (!all_finite(values))
        throw Error(
            Error::Kind::not_finite,
            std::format("{} gave values that are not numbers (NaN), so there is no picture.", source),
            "Download the model again or choose another: it is damaged, or overflows this device's arithmetic.");
}

void to_levels(std::span<const float> values, float black, std::uint8_t* levels) {
    const auto level_of = [=](float value) { return to_level((value - black) * (255 / (1 - black))); };
    with_widest_vectors([=] { std::ranges::transform(values, levels, level_of); });
}

Pixels to_pixels(std::span<const float> planes, int width, int height) {
    Pixels pixels{width, height, std::vector<std::uint8_t>(planes.size())};
    const std::size_t count = planes.size() / 3;
    for (std::size_t i = 0; i < count; ++i)
        for (std::size_t channel = 0; channel < 3; ++channel)
            pixels.rgb[3 * i + channel] = to_level((planes[channel * count + i] + 1) * 127.5F);
    return pixels;
}

std::vector<float> to_planes(const Pixels& pixels, float black) {
    std::vector<float> planes(pixels.rgb.size());
    const std::size_t count = planes.size() / 3;
    for (std::size_t i = 0; i < count; ++i)
        for (std::size_t channel = 0; channel < 3; ++channel)
            planes[channel * count + i] = black + static_cast<float>(pixels.rgb[3 * i + channel]) * (1 - black) / 255;
    return planes;
}

} // namespace tintype
