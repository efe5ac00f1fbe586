#pragma once

#include "render/nn/stored_source.h"

#include <array>

namespace tintype::flow {

/// A token's place along each axis.
using Position = std::array<int, 4>;

/// A latent in patches of 2x2 pixels.
struct Grid {
    static constexpr int patch_side = 2, patch_pixels = patch_side * patch_side;

    int height, width;

    int tokens() const { return height * width; }
    /// Row by row, each at {first, row, column, 0}.
    std::vector<Position> positions(int first = 0) const;
};

/// Rotary positions: each axis turns its own share of a head.
struct Rotary {
    std::vector<int> axes; ///< Their shares.
    double theta;

    /// The published ones, unless the config has others under that key. They must make up a head.
    static Rotary of(const nn::StoredSource& source, std::string_view key, const Rotary& published, int head_size);

    int head_size() const;
    /// As rope() takes them.
    std::vector<float> turns(std::span<const Position> positions) const;
};

} // namespace tintype::flow
