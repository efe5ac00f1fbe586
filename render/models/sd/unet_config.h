#pragma once

#include "render/nn/stored_source.h"

namespace tintype::sd {

/// The defaults are Stable Diffusion 1's.
struct UNetConfig {
    struct Level {
        int channels;
        int heads;
        std::size_t depth; ///< Of the transformer after each residual block; 0 for none.
    };

    int latent_channels = 4;
    std::vector<Level> levels = {{320, 8, 1}, {640, 8, 1}, {1280, 8, 1}, {1280, 8, 0}};
    Level middle = {1280, 8, 1};
    std::size_t blocks_per_level = 2; ///< On the way down; the way up has one more.
    int context_width = 768;
    int groups = 32;
    float epsilon = 1e-5F;

    int time_width() const { return 4 * levels.front().channels; }
    static UNetConfig of(const nn::StoredSource& source);
};

} // namespace tintype::sd
