#pragma once

#include "backends/vulkan/dispatch.h"
#include "backends/vulkan/gpu.h"

// The shapes in which the two heavy kernels can be specialised for a device.

namespace tintype::vulkan {

struct ProductTile {
    Kernel kernel;
    std::uint32_t rows, cols, depth;
    bool can_gate = true;
};

/// What shaders/matrix_layout.comp answers, each as 0 or 1.
struct MatrixLanes {
    std::uint32_t sums_are_operands, by_pairs;
};

/// Those that fit the device's threads, registers and shared memory; never none. Timing chooses among them.
std::vector<ProductTile> product_tiles(const Gpu& gpu, const MatrixLanes& lanes);
/// The one tile for bf16, which is needed too seldom to be worth timing.
ProductTile wide_product_tile(const Gpu& gpu);

struct AttentionTile {
    Kernel kernel;
    std::uint32_t queries;
};

struct AttentionShape {
    std::uint32_t head_size, keys;
    bool biased;
};

AttentionTile attention_tile(const Gpu& gpu, Arithmetic arithmetic, const AttentionShape& shape,
                             bool sums_are_operands);

} // namespace tintype::vulkan
