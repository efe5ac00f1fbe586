#pragma once

// The tiles of AMD's cards; see backends/gpu/kernels/tiles.h. A wave of 64 does the work of two of 32, so
// `wave_size` must be in scope where these are expanded. All fit 64 KiB of LDS and 256 registers.

// clang-format off
//     rows cols depth row_warps col_warps stages
#define TINTYPE_PRODUCT_TILES(X) \
    X(128, 128, 32, 2, 128 / wave_size, 2) \
    X(128,  64, 32, 2,  64 / wave_size, 2) \
    X(128,  32, 32, 2,  64 / wave_size, 2) \
    X( 64,  64, 32, 1, 128 / wave_size, 2)

//     slice_width slices row_warps warp_rows keys steps biased
#define TINTYPE_ATTENTION_TILES(X) \
    X( 48, 1, 4, 32, 32, 1, 0) \
    X( 64, 1, 4, 32, 16, 1, 0) \
    X( 64, 1, 4, 16, 16, 1, 1) \
    X( 80, 1, 4, 16, 32, 1, 0) \
    X(128, 1, 4, 16, 16, 1, 0) \
    X( 80, 2, 128 / wave_size, 16, 16, 1, 0) \
    X(128, 4,  64 / wave_size, 16, 16, 1, 0)

#define TINTYPE_WIDE_PRODUCT_TILES(X) \
    X( 64,  64, 32, 2, 128 / wave_size, 2)
#define TINTYPE_WIDE_ATTENTION_TILES(X) \
    X( 64, 1, 4, 16, 16, 1, 1) \
    X(128, 4, 64 / wave_size, 16, 16, 1, 0)
// clang-format on
