#pragma once

#include "backends/gpu/kernels/attention.cuh"
#include "backends/gpu/kernels/group_norm.cuh"
#include "backends/gpu/kernels/patches.cuh"
#include "backends/gpu/kernels/pointwise.cuh"
#include "backends/gpu/kernels/product.cuh"
#include "backends/gpu/kernels/row_norms.cuh"
#include "backends/gpu/kernels/weights.cuh"
#include "backends/gpu/kernels/winograd.cuh"

// Everything that the host looks up by name. A vendor compiles its shim and then this file, twice: with Half as
// f16, and with TINTYPE_WIDE_KERNELS defined and Half as bf16.

namespace gpu = tintype::gpu;

extern "C" {
__device__ gpu::KernelTraits kernel_traits{gpu::warp_size, gpu::async_copies};
}

#define TINTYPE_BOUNDED_ENTRY(name, threads, blocks, Arguments, ...)                                                   \
    extern "C" __global__ void __launch_bounds__(threads, blocks)                                                      \
        name(TINTYPE_KERNEL_ARGUMENT(gpu::Arguments) arguments) {                                                      \
        gpu::__VA_ARGS__(arguments);                                                                                   \
    }
#define TINTYPE_ENTRY(name, threads, ...) TINTYPE_BOUNDED_ENTRY(name, threads, 0, __VA_ARGS__)

#define TINTYPE_PRODUCT_ENTRY(rows, cols, depth, row_warps, col_warps, stages)                                         \
    TINTYPE_ENTRY(product_##rows##_##cols##_##depth##_##row_warps, (row_warps) * (col_warps) * gpu::warp_size,         \
                  ProductArguments, product<gpu::ProductTile{rows, cols, depth, row_warps, col_warps, stages}>)

#define TINTYPE_ATTENTION_ENTRY(slice_width, slices, row_warps, warp_rows, keys, steps, biased)                        \
    TINTYPE_BOUNDED_ENTRY(                                                                                             \
        attention_##slice_width##_##slices##_##warp_rows##_##keys##_##steps##_##biased,                                \
        (row_warps) * (slices) * gpu::warp_size,                                                                       \
        (gpu::AttentionTile{slice_width, slices, row_warps, warp_rows, keys, steps, biased}.least_blocks()),           \
        AttentionArguments,                                                                                            \
        attention<gpu::AttentionTile{slice_width, slices, row_warps, warp_rows, keys, steps, biased}>)

#ifdef TINTYPE_WIDE_KERNELS
TINTYPE_WIDE_PRODUCT_TILES(TINTYPE_PRODUCT_ENTRY)
TINTYPE_WIDE_ATTENTION_TILES(TINTYPE_ATTENTION_ENTRY)
#else
TINTYPE_PRODUCT_TILES(TINTYPE_PRODUCT_ENTRY)
TINTYPE_ATTENTION_TILES(TINTYPE_ATTENTION_ENTRY)
#endif

TINTYPE_ENTRY(add_partial_sums, gpu::light_threads, ProductArguments, add_partial_sums)
TINTYPE_ENTRY(fold_filter, gpu::light_threads, FilterArguments, fold_filter)
TINTYPE_ENTRY(group_statistics, gpu::group_threads, GroupArguments, group_statistics)
TINTYPE_ENTRY(group_norm, gpu::group_threads, GroupArguments, group_norm)
TINTYPE_ENTRY(row_norm, gpu::light_threads, RowNormArguments, row_norm<false>)
TINTYPE_ENTRY(long_row_norm, gpu::long_row_threads, RowNormArguments, row_norm<true>)
TINTYPE_ENTRY(rope, gpu::light_threads, RopeArguments, rope)
TINTYPE_ENTRY(pointwise, gpu::light_threads, PointwiseArguments, pointwise)
TINTYPE_ENTRY(prepare_values, gpu::light_threads, PrepareArguments, prepare_values)
TINTYPE_ENTRY(prepare_vectors, gpu::light_threads, PrepareArguments, prepare_vectors)

#ifndef TINTYPE_WIDE_KERNELS
TINTYPE_ENTRY(winograd_filter, gpu::light_threads, FilterArguments, winograd_filter)
TINTYPE_ENTRY(winograd_spread, gpu::light_threads, WinogradArguments, winograd_spread)
TINTYPE_ENTRY(winograd_gather, gpu::light_threads, WinogradArguments, winograd_gather)

// These write f32, and so serve weights of both types.
TINTYPE_ENTRY(expand_part, gpu::light_threads, ExpandArguments, expand_part)
TINTYPE_ENTRY(patch_values, gpu::light_threads, PatchArguments, patch_values)
TINTYPE_ENTRY(patch_tiles, gpu::light_threads, PatchArguments, patch_tiles)
TINTYPE_ENTRY(rescale_part, gpu::light_threads, RescaleArguments, rescale_part)
#endif
