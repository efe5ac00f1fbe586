#include "render/canvas/resample.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tintype {
namespace {

/// What one new pixel takes of a run of old ones.
struct Taps {
    std::size_t first;
    std::vector<float> weights;
};

double lanczos(double x, double lobes) {
    const auto sinc = [](double angle) { return angle == 0 ? 1 : std::sin(angle) / angle; };
    return std::abs(x) < lobes ? sinc(std::numbers::pi * x) * sinc(std::numbers::pi * x / lobes) : 0;
}

// In shrinking the filter widens, so that every old pixel counts.
std::vector<Taps> taps_for(int length, int new_length) {
    constexpr double lobes = 3;
    const double step = static_cast<double>(length) / new_length, widening = std::max(step, 1.0);
    std::vector<Taps> all;
    all.reserve(static_cast<std::size_t>(new_length));
    for (int i = 0; i < new_length; ++i) {
        const double centre = (i + 0.5) * step;
        const int first = std::max(0, static_cast<int>(std::lround(centre - lobes * widening)));
        const int end = std::min(length, static_cast<int>(std::lround(centre + lobes * widening)));
        std::vector<float>& weights = all.emplace_back(static_cast<std::size_t>(first)).weights;
        for (int old = first; old < end; ++old)
            weights.push_back(static_cast<float>(lanczos((old + 0.5 - centre) / widening, lobes)));
        for (const float total = std::reduce(weights.begin(), weights.end()); float& weight : weights)
            weight /= total;
    }
    return all;
}

std::uint8_t nearest_byte(float value) {
    return static_cast<std::uint8_t>(std::clamp(value + 0.5F, 0.0F, 255.0F));
}

Pixels resized_across(const Pixels& picture, int width) {
    const std::vector columns = taps_for(picture.width, width);
    Pixels result = Pixels::black(width, picture.height);
    for (int y = 0; y < picture.height; ++y) {
        std::uint8_t* out = result.at(0, y);
        for (const Taps& taps : columns) {
            std::array<float, 3> sums{};
            const std::uint8_t* in = picture.at(0, y) + 3 * taps.first;
            for (const float weight : taps.weights)
                for (float& sum : sums)
                    sum += weight * static_cast<float>(*in++);
            out = std::ranges::transform(sums, out, nearest_byte).out;
        }
    }
    return result;
}

Pixels resized_down(const Pixels& picture, int height) {
    Pixels result = Pixels::black(picture.width, height);
    std::vector<float> sums(3 * static_cast<std::size_t>(picture.width));
    for (int y = 0; const Taps& taps : taps_for(picture.height, height)) {
        std::ranges::fill(sums, 0.0F);
        const std::uint8_t* in = picture.at(0, static_cast<int>(taps.first));
        for (const float weight : taps.weights)
            for (float& sum : sums)
                sum += weight * static_cast<float>(*in++);
        std::ranges::transform(sums, result.at(0, y++), nearest_byte);
    }
    return result;
}

} // namespace

Rect middle_part(const Rect& area, int width, int height) {
    const double scale = std::min(static_cast<double>(area.width) / width, static_cast<double>(area.height) / height);
    const auto side = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
    return {area.x + (area.width - side(width)) / 2, area.y + (area.height - side(height)) / 2, side(width),
            side(height)};
}

Pixels cropped(const Pixels& picture, const Rect& part) {
    Pixels result = Pixels::black(part.width, part.height);
    for (int y = 0; y < part.height; ++y)
        std::copy_n(picture.at(part.x, part.y + y), 3 * part.width, result.at(0, y));
    return result;
}

std::vector<float> cropped(std::span<const float> planes, int width, int height, const Rect& part) {
    std::vector<float> result;
    for (; !planes.empty(); planes = planes.subspan(static_cast<std::size_t>(width) * height))
        for (int y = part.y; y < part.y + part.height; ++y)
            std::ranges::copy(planes.subspan(static_cast<std::size_t>(y) * width + part.x, part.width),
                              std::back_inserter(result));
    return result;
}

Pixels resized(const Pixels& picture, int width, int height) {
    if (width == picture.width)
        return height == picture.height ? picture : resized_down(picture, height);
    return resized(resized_across(picture, width), width, height);
}

Pixels fitted(const Pixels& picture, int width, int height) {
    return resized(cropped(picture, middle_part(whole(picture), width, height)), width, height);
}

std::vector<float> stretched(std::span<const float> planes, int width, int height, int new_width, int new_height) {
    struct Between {
        Between(int place, int length, int new_length) {
            const double old = std::max(0.0, (place + 0.5) * length / new_length - 0.5);
            before = static_cast<std::size_t>(old);
            after = std::min<std::size_t>(before + 1, length - 1);
            share = static_cast<float>(old - static_cast<double>(before));
        }
        std::size_t before, after;
        float share;
    };
    std::vector<float> result;
    for (; !planes.empty(); planes = planes.subspan(static_cast<std::size_t>(width) * height)) {
        for (int y = 0; y < new_height; ++y) {
            const Between rows(y, height, new_height);
            for (int x = 0; x < new_width; ++x) {
                const Between columns(x, width, new_width);
                const auto in_row = [&](std::size_t row) {
                    return std::lerp(planes[row * width + columns.before], planes[row * width + columns.after],
                                     columns.share);
                };
                result.push_back(std::lerp(in_row(rows.before), in_row(rows.after), rows.share));
            }
        }
    }
    return result;
}

} // namespace tintype
