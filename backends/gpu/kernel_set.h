#pragma once

#include "backends/gpu/driver.h"
#include "backends/gpu/kernels/tiles.h"

#include <vector>

namespace tintype::gpu {

template <class Tile>
struct TiledKernel {
    Tile tile;
    Function function;
    int threads;
    int resident_blocks; ///< On one multiprocessor.
};

/// The kernels for one type of activations, loaded on a card. Tiles that exceed its shared memory are left out.
struct KernelSet {
    KernelSet(const Driver& driver, Stream stream, DType type);

    DType activations;
    Owned<Module> module;
    Driver::Card card;
    KernelTraits traits{};
    std::vector<TiledKernel<ProductTile>> products;
    std::vector<TiledKernel<AttentionTile>> attentions;
    Function add_partial_sums, group_statistics, group_norm, row_norm, long_row_norm, rope, pointwise;
    Function prepare_values, prepare_vectors, fold_filter;

    // Only in the set for f16.
    Function winograd_filter{}, winograd_spread{}, winograd_gather{};
    Function expand_part{}, patch_values{}, patch_tiles{}, rescale_part{};
    std::unique_ptr<OwnKernels> own; ///< May be null.
};

} // namespace tintype::gpu
