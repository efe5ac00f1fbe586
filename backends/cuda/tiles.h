#pragma once

// The tiles of NVIDIA's cards; see backends/gpu/kernels/tiles.h.

// clang-format off
//     rows cols depth row_warps col_warps stages
#define TINTYPE_PRODUCT_TILES(X) \
    X(256, 160, 64, 4, 2, 3) \
    X(256, 128, 64, 4, 2, 3) \
    X(256, 128, 32, 4, 2, 3) \
    X(128, 160, 64, 2, 2, 3) \
    X(128, 160, 32, 2, 2, 4) \
    X(128, 128, 64, 2, 2, 3) \
    X(128, 128, 32, 2, 2, 4) \
    X(128,  64, 64, 2, 2, 3) \
    X( 64, 160, 64, 2, 2, 3) \
    X( 64,  64, 64, 2, 2, 4) \
    X(128,  32, 64, 4, 1, 3) \
    X(128,  16, 64, 4, 1, 3)

//     slice_width slices row_warps warp_rows keys steps biased
#define TINTYPE_ATTENTION_TILES(X) \
    X( 48, 1, 8, 16, 80, 1, 0) \
    X( 48, 1, 4, 64, 64, 4, 0) \
    X( 48, 1, 4, 32, 64, 1, 0) \
    X( 48, 1, 4, 16, 64, 1, 0) \
    X( 64, 1, 8, 16, 80, 1, 0) \
    X( 64, 1, 4, 32, 64, 4, 0) \
    X( 64, 1, 4, 32, 96, 1, 0) \
    X( 64, 1, 4, 16, 64, 1, 0) \
    X( 64, 1, 4, 16, 64, 1, 1) \
    X( 80, 1, 8, 16, 80, 1, 0) \
    X( 80, 1, 4, 32, 64, 4, 0) \
    X( 80, 1, 4, 32, 64, 1, 0) \
    X( 80, 1, 4, 16, 64, 1, 0) \
    X(128, 1, 4, 32, 64, 1, 0) \
    X(128, 1, 4, 16, 64, 1, 0) \
    X(160, 1, 4, 16, 64, 1, 0) \
    X(128, 4, 2, 16, 32, 1, 0) \
    X(128, 4, 2, 16, 16, 1, 0)

// The wide kernels serve only models that overflow f16, so they come in few tiles, which every card can hold.
#define TINTYPE_WIDE_PRODUCT_TILES(X) \
    X(128, 128, 32, 2, 2, 4) \
    X( 64,  64, 64, 2, 2, 4)
#define TINTYPE_WIDE_ATTENTION_TILES(X) \
    X( 64, 1, 4, 16, 64, 1, 1) \
    X(160, 1, 4, 16, 64, 1, 0) \
    X(128, 4, 2, 16, 16, 1, 0)
// clang-format on
