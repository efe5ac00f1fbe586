#pragma once

#include "backends/vulkan/adapter.h"
#include "backends/vulkan/dispatch.h"

// The shapes in which the two heavy kernels can be specialised for a device.

namespace tintype::vulkan {

/// What a device has room for in one tier.
struct TileLimits {
    Arithmetic arithmetic;
    std::optional<MatrixShape> matrix; ///< Only in the tier that uses them.
    std::uint32_t threads, shared_bytes, smallest_subgroup;
    bool software = false;
};

TileLimits tile_limits(const Adapter& adapter, Arithmetic arithmetic);

constexpr std::size_t max_product_tiles = 11;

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
std::vector<ProductTile> product_tiles(const TileLimits& limits, const MatrixLanes& lanes);
/// The one tile for bf16, which is needed too seldom to be worth timing.
ProductTile wide_product_tile(const TileLimits& limits);

struct AttentionTile {
    Kernel kernel;
    std::uint32_t queries;
};

struct AttentionShape {
    std::uint32_t head_size, keys;
    bool biased;
};

AttentionTile attention_tile(const TileLimits& limits, const AttentionShape& shape, bool sums_are_operands);

} // namespace tintype::vulkan
