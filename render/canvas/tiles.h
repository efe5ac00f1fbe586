#pragma once

#include "render/canvas/resample.h"

namespace tintype {

/// Tiles are laid row by row, and each fades in over those before it.
struct Tile : Rect {
    int left_overlap = 0, top_overlap = 0;

    /// The same place in a picture that is so many times as large.
    Tile enlarged(int factor) const;

    /// `part` has the tile's size.
    void lay(const Pixels& part, Pixels& onto) const;
    void lay(std::span<const float> part, std::span<float> planes, int planes_width, int planes_height) const;
};

struct Tiling {
    int side;          ///< At most.
    int overlap;       ///< At least.
    int multiple = 1;  ///< Of sides and places, where the picture's are too.
    bool tight = true; ///< Smaller tiles, where `side` would overlap by more than it must.
};

/// All of one size.
std::vector<Tile> tiles_of(int width, int height, const Tiling& tiling);

} // namespace tintype
