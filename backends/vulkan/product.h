#pragma once

#include "backends/api/curve.h"
#include "backends/vulkan/tiles.h"

namespace tintype::vulkan {

// shaders/product_epilogue.glsl
struct ProductArguments {
    Rows x, weight, bias, sample_bias, factors, residual, result;
    std::uint32_t first_row, end_row;
    std::uint32_t outputs, inputs;
    std::uint32_t splits, gated;
    Curve curve;
    int height, width, out_height, out_width, stride, pad;
};

struct ProductChoice {
    const ProductTile* tile;
    std::uint32_t splits;  ///< Into how many parts the sum is cut, to give the whole device work.
    bool winograd = false; ///< The tile is then that of its planes.

    std::uint64_t scratch_bytes(std::int64_t rows, std::int64_t cols) const {
        return splits > 1 ? static_cast<std::uint64_t>(splits * rows * cols) * sizeof(float) : 0;
    }
};

/// How many rows a product has for each of its workgroups along z, unless it is split, and how many taps they sum.
/// A folded filter has one of those for each corner of a doubled pixel, and then the rows are x's.
/// A linear layer is stacked if its weight is a filter in planes: it then has one for each plane's share of the rows.
struct ProductShape {
    explicit ProductShape(const Op& op);

    bool folded;
    std::int64_t rows, cols; ///< Gates count as columns.
    std::uint32_t taps, layers;
};

/// Makes filter_in_planes(op), folded or else for Winograd. The filter is transposed, or in chunks.
Dispatch filter_dispatch(const Op& op, bool transposed);

Kernel product_kernel(const ProductTile& tile, std::uint32_t taps, std::int64_t inputs, bool upsample);

/// Some of those rows of a linear layer or a convolution. If the sum is split, the parts are left in the scratch.
Dispatch product_dispatch(const Op& op, const ProductChoice& choice, std::int64_t first_row, std::int64_t end_row);

/// What ends a split product.
Dispatch adding_dispatch(Dispatch product, std::int64_t rows, std::int64_t cols);

} // namespace tintype::vulkan
