#pragma once

#include "backends/vulkan/dispatch.h"
#include "backends/vulkan/gpu.h"

// The shapes in which the two heavy kernels can be specialised for a device.

namespace tintype::vulkan {

struct ProductTile {
    Kernel kernel;
    std::uint32_t rows, cols, depth;
};

/// Those that fit the device's threads, registers and shared memory; never none. Timing chooses among them.
std::vector<ProductTile> product_tiles(const Gpu& gpu);
/// The one tile for bf16, which is needed too seldom to be worth timing.
ProductTile wide_product_tile(const Gpu& gpu);

struct AttentionTile {
    Kernel kernel;
    std::uint32_t queries;
    std::uint32_t cuts; ///< How many workgroups share one head's results.
};

struct AttentionShape {
    std::uint32_t head_size, keys;
    bool biased;
};

AttentionTile attention_tile(const Gpu& gpu, Arithmetic arithmetic, const AttentionShape& shape,
                             bool sums_are_operands);

} // namespace tintype::vulkan
