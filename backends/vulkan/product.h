#pragma once

#include "backends/vulkan/tiles.h"

namespace tintype::vulkan {

struct ProductChoice {
    const ProductTile* tile;
    std::uint32_t splits; ///< Into how many parts the sum is cut, to give the whole device work.

    std::uint64_t scratch_bytes(std::int64_t rows, std::int64_t cols) const {
        return splits > 1 ? static_cast<std::uint64_t>(splits * rows * cols) * sizeof(float) : 0;
    }
};

/// Some rows of a linear layer's or a convolution's output. If the sum is split, the parts are left in the scratch.
Dispatch product_dispatch(const Op& op, const ProductChoice& choice, std::int64_t first_row, std::int64_t end_row);

/// What ends a split product.
Dispatch adding_dispatch(Dispatch product, std::int64_t rows, std::int64_t cols);

} // namespace tintype::vulkan
