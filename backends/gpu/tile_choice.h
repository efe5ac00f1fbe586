#pragma once

#include "backends/api/winograd.h"
#include "backends/gpu/product_times.h"

// Chooses kernels from an op's shape and from what is known of the card, so that a picture comes out the same in every
// run.

namespace tintype::gpu {

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
    return (count + size - 1) / size;
}

constexpr std::int64_t tiles_of(const ProductArguments& p, const ProductTile& tile) {
    return divide_up(p.rows, tile.rows) * divide_up(p.outputs << p.gated, tile.cols);
}

/// In runs of `split_depth` terms.
constexpr std::int64_t chunks_of(const ProductArguments& p) {
    return p.taps * divide_up(p.inputs, split_depth);
}

constexpr int layers_in(const ProductArguments& p) {
    return p.taps == folded_taps ? corners : 1 + p.further_layers;
}

struct ProductChoice {
    const TiledKernel<ProductTile>* kernel;
    int splits; ///< Into how many parts the sum is cut, to give every multiprocessor work.
};

using TimesOnDemand = std::function<const ProductTimes&()>;

/// Gated, folded and stacked products are never split.
int most_splits(const ProductArguments& p);
ProductChoice choose_product(const KernelSet& kernels, const TimesOnDemand& times, const ProductArguments& p);
/// `direct` is the whole convolution, and `first_part` that part's linear layers.
bool winograd_pays(const KernelSet& kernels, const ProductTimes& times, const Winograd& winograd,
                   const ProductArguments& direct, const ProductArguments& first_part);

Launch product_launch(const KernelSet& kernels, const TiledKernel<ProductTile>& kernel, const ProductArguments& p);
/// What follows a split product.
Launch adding_launch(Function add_partial_sums, const ProductArguments& p);

const TiledKernel<AttentionTile>& choose_attention(const KernelSet& kernels, const AttentionArguments& p,
                                                   int heads_in_batch, bool biased);

int tiles_to_halve(const KernelSet& kernels, const AttentionTile& tile, int tiles);

} // namespace tintype::gpu
