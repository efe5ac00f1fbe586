#include "render/canvas/tiles.h"

#include <algorithm>
#include <cmath>

namespace tintype {
namespace {

struct Stretch {
    int first, length, overlap;
};

std::vector<Stretch> stretches_of(int length, const Tiling& tiling) {
    if (length <= tiling.side)
        return {{0, length, 0}};
    const auto divide_up = [](int a, int b) { return (a + b - 1) / b; };
    const int count = divide_up(length - tiling.overlap, tiling.side - tiling.overlap);
    const int least = divide_up(length + (count - 1) * tiling.overlap, count * tiling.multiple) * tiling.multiple;
    const int side = tiling.tight ? least : tiling.side;
    std::vector<Stretch> all{{0, side, 0}};
    for (int i = 1; i < count; ++i) {
        const int even = i * (length - side) / (count - 1);
        const int first = i + 1 < count ? even / tiling.multiple * tiling.multiple : even;
        all.push_back({first, side, all.back().first + side - first});
    }
    return all;
}

// A network is at its worst near a tile's edge, so the fade takes only the middle half of an overlap.
float faded_in(int place, int overlap) {
    const float across = (static_cast<float>(place) + 0.5F) / static_cast<float>(overlap);
    return place >= overlap ? 1 : std::clamp(2 * across - 0.5F, 0.0F, 1.0F);
}

} // namespace

Tile Tile::enlarged(int factor) const {
    return {{x * factor, y * factor, width * factor, height * factor}, left_overlap * factor, top_overlap * factor};
}

void Tile::lay(const Pixels& part, Pixels& onto) const {
    for (int row = 0; row < height; ++row) {
        const std::uint8_t* from = part.at(0, row);
        std::uint8_t* to = onto.at(x, y + row);
        const int mixed = row < top_overlap ? width : left_overlap;
        for (int i = 0; i < 3 * mixed; ++i) {
            const float share = faded_in(row, top_overlap) * faded_in(i / 3, left_overlap);
            to[i] = static_cast<std::uint8_t>(std::lrint(to[i] + share * static_cast<float>(from[i] - to[i])));
        }
        std::copy(from + 3 * mixed, from + 3 * width, to + 3 * mixed);
    }
}

void Tile::lay(std::span<const float> part, std::span<float> planes, int planes_width, int planes_height) const {
    auto from = part.begin();
    for (; !planes.empty(); planes = planes.subspan(static_cast<std::size_t>(planes_width) * planes_height))
        for (int row = 0; row < height; ++row)
            for (int column = 0;
                 float& to : planes.subspan(static_cast<std::size_t>(y + row) * planes_width + x, width))
                to = std::lerp(to, *from++, faded_in(row, top_overlap) * faded_in(column++, left_overlap));
}

std::vector<Tile> tiles_of(int width, int height, const Tiling& tiling) {
    std::vector<Tile> tiles;
    for (const Stretch& down : stretches_of(height, tiling))
        for (const Stretch& across : stretches_of(width, tiling))
            tiles.push_back({{across.first, down.first, across.length, down.length}, across.overlap, down.overlap});
    return tiles;
}

} // namespace tintype
