#pragma once

#include "backends/gpu/kernel_set.h"

// Chooses kernels from an op's shape and the card's properties alone, so that planning takes no time on the card and a
// picture comes out the same in every run.

namespace tintype::gpu {

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
    return (count + size - 1) / size;
}

constexpr std::int64_t tiles_of(const ProductArguments& p, const ProductTile& tile) {
    return divide_up(p.rows, tile.rows) * divide_up(p.outputs << p.gated, tile.cols);
}

constexpr int corners_of(const ProductArguments& p) {
    return p.taps == folded_taps ? corners : 1;
}

struct ProductChoice {
    const TiledKernel<ProductTile>* kernel;
    int splits; ///< Into how many parts the sum is cut, to give every multiprocessor work.
};

ProductChoice choose_product(const KernelSet& kernels, const ProductArguments& product);

const TiledKernel<AttentionTile>& choose_attention(const KernelSet& kernels, int head_size, int queries,
                                                   int heads_in_batch, bool biased);

} // namespace tintype::gpu
