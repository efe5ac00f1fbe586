#pragma once

#include "backends/gpu/kernels/tiles.h"

// What the host and the kernels of rough linear layers agree on.

namespace tintype::eight_bit {

/// So many adjacent values are rotated together, by one warp.
constexpr int run_values = 256;
constexpr int rounding_warps = 8;
constexpr int runs_per_warp = 8;
constexpr int max_inputs = run_values * rounding_warps * runs_per_warp;

/// The rows of x and then those of the weight, each as `inputs` bytes and an f32 scale.
struct RoundingArguments {
    gpu::Rows x, weight;
    std::uint64_t bytes, scales;
    int x_rows, inputs;
};

/// To the shared kernel, a pair of bytes is one value.
struct ProductArguments {
    gpu::ProductArguments p;
    std::uint64_t scales;
};

constexpr gpu::ProductTile large_tile{256, 128, 32, 4, 2, 4}, small_tile{128, 128, 32, 2, 2, 4};

} // namespace tintype::eight_bit
