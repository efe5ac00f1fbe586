#include "render/canvas/edges.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tintype {
namespace {

struct Slope {
    std::int16_t across = 0, down = 0;

    int steepness() const { return std::abs(across) + std::abs(down); }
};

// Sobel's, with the picture's rim repeated outwards.
Slope slope_at(const Pixels& picture, int x, int y) {
    Slope steepest;
    for (int channel = 0; channel < 3; ++channel) {
        const auto at = [&](int right, int below) -> int {
            return picture.at(std::clamp(x + right, 0, picture.width - 1),
                              std::clamp(y + below, 0, picture.height - 1))[channel];
        };
        const Slope slope{
            static_cast<std::int16_t>(at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1)),
            static_cast<std::int16_t>(at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1))};
        if (slope.steepness() > steepest.steepness())
            steepest = slope;
    }
    return steepest;
}

/// Whether it is steeper than its two neighbours along the slope. `row` is the distance between rows.
bool is_ridge(const Slope* slope, std::ptrdiff_t row) {
    constexpr double sixteenth_turn = std::numbers::sqrt2 - 1; // Its tangent.
    const int across = std::abs(slope->across), down = std::abs(slope->down), own = slope->steepness();
    if (down < across * sixteenth_turn || across < down * sixteenth_turn) {
        const std::ptrdiff_t next = down < across ? 1 : row;
        return own > slope[-next].steepness() && own >= slope[next].steepness();
    }
    const std::ptrdiff_t next = row + ((slope->across < 0) == (slope->down < 0) ? 1 : -1);
    return own > slope[-next].steepness() && own > slope[next].steepness();
}

} // namespace

Pixels canny_edges(const Pixels& picture, const Control::Thresholds& thresholds) {
    const auto [low, high] = std::minmax(thresholds.low, thresholds.high);
    const std::ptrdiff_t row = picture.width + 2; // A flat rim lies all round.
    std::vector<Slope> slopes(static_cast<std::size_t>(row * (picture.height + 2)));
    for (int y = 0; y < picture.height; ++y)
        for (int x = 0; x < picture.width; ++x)
            slopes[(y + 1) * row + x + 1] = slope_at(picture, x, y);

    // Strong ridges are edges, and so is every weak one that touches an edge.
    std::vector<bool> weak(slopes.size());
    std::vector<std::ptrdiff_t> found;
    for (std::ptrdiff_t place = 0; place < std::ssize(slopes); ++place) {
        if (const int steepness = slopes[place].steepness(); steepness > low && is_ridge(&slopes[place], row)) {
            weak[place] = steepness <= high;
            if (steepness > high)
                found.push_back(place);
        }
    }
    Pixels edges = Pixels::black(picture.width, picture.height);
    while (!found.empty()) {
        const std::ptrdiff_t place = found.back();
        found.pop_back();
        std::fill_n(edges.at(static_cast<int>(place % row) - 1, static_cast<int>(place / row) - 1), 3, 255);
        for (const std::ptrdiff_t line : {place - row, place, place + row}) {
            for (const std::ptrdiff_t neighbour : {line - 1, line, line + 1}) {
                if (weak[neighbour])
                    found.push_back(neighbour);
                weak[neighbour] = false;
            }
        }
    }
    return edges;
}

} // namespace tintype
