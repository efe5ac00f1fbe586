#pragma once

#include "backends/gpu/kernels/product_epilogue.cuh"
#include "backends/gpu/kernels/product_operands.cuh"

namespace tintype::gpu {

/// Where a warp finds its operands in each stage of shared memory.
template <ProductTile Tile>
struct StagedOperands {
    SharedAddress base;
    int warp_row, warp_col;

    TINTYPE_DEVICE SharedAddress stage(int index) const { return base + index * Tile.stage_bytes(); }
    TINTYPE_DEVICE SwizzledTile<Tile.depth> x(int index) const { return {stage(index) + warp_row * Tile.depth * 2}; }
    TINTYPE_DEVICE SwizzledTile<Tile.depth> weight(int index) const {
        return {stage(index) + (Tile.rows + warp_col) * Tile.depth * 2};
    }
};

/// Two pipelines keep the matrix units fed: copies run `stages - 1` tiles ahead in shared memory, and fragment loads
/// one step ahead in registers.
template <ProductTile Tile, int Down, int Across>
TINTYPE_DEVICE void sum_with_fragments_ahead(Accumulator (&sums)[Down][Across], OperandLoader<Tile>& loader,
                                             const StagedOperands<Tile>& staged, int tiles) {
    constexpr int stages = Tile.stages(async_copies);
    constexpr int steps = Tile.depth / fragment;
    using Loader = OperandLoader<Tile>;
    LeftFragment x[2][Down];
    RightFragment weight[2][Across];
    const auto load_fragments = [&](int index, int step) {
#pragma unroll
        for (int i = 0; i < Down; ++i)
            x[step % 2][i].load(staged.x(index), i * fragment, step * fragment);
#pragma unroll
        for (int j = 0; j < Across; ++j)
            weight[step % 2][j].load(staged.weight(index), j * fragment, step * fragment);
    };
    await_copies<stages - 2>();
    __syncthreads();
    load_fragments(0, 0);

    int reading = 0;
    int writing = stages - 1;
#pragma unroll 1
    for (int tile = 0; tile < tiles; ++tile) {
#pragma unroll
        for (int step = 0; step < steps; ++step) {
            if (step == steps - 1) {
                loader.commit();
                await_copies<stages - 2>();
                __syncthreads();
                writing = reading;
                reading = reading + 1 == stages ? 0 : reading + 1;
            }
            load_fragments(reading, (step + 1) % steps);
            if (step < steps - 1)
                loader.start(staged.stage(writing), Loader::passes * step / (steps - 1),
                             Loader::passes * (step + 1) / (steps - 1));
#pragma unroll
            for (int i = 0; i < Down; ++i)
#pragma unroll
                for (int j = 0; j < Across; ++j)
                    sums[i][j].add_product(x[step % 2][i], weight[step % 2][j]);
        }
        loader.advance();
    }
}

/// For chips whose fragments are too large to hold twice. Other warps hide the wait for shared memory there, and the
/// shim takes a whole tile's depth at once.
template <ProductTile Tile, int Down, int Across>
TINTYPE_DEVICE void sum_tile_by_tile(Accumulator (&sums)[Down][Across], OperandLoader<Tile>& loader,
                                     const StagedOperands<Tile>& staged, int tiles) {
    constexpr int steps = Tile.depth / fragment;
#pragma unroll 1
    for (int tile = 0; tile < tiles; ++tile) {
        __syncthreads();
        loader.start(staged.stage((tile + 1) % 2));
        LeftFragment x[steps][Down];
#pragma unroll
        for (int i = 0; i < steps * Down; ++i)
            x[i / Down][i % Down].load(staged.x(tile % 2), i % Down * fragment, i / Down * fragment);
#pragma unroll
        for (int j = 0; j < Across; ++j) {
            RightFragment weight[steps];
#pragma unroll
            for (int step = 0; step < steps; ++step)
                weight[step].load(staged.weight(tile % 2), j * fragment, step * fragment);
            add_products(sums, j, x, weight);
        }
        loader.commit();
        loader.advance();
    }
}

/// One block computes one tile of the output, over the part of the sum that blockIdx.y names. With a folded filter,
/// blockIdx.z names the corner.
template <ProductTile Tile>
TINTYPE_DEVICE void product(const ProductArguments& p) {
    constexpr int stages = Tile.stages(async_copies);
    constexpr int down = Tile.rows / Tile.row_warps / fragment;
    constexpr int across = Tile.cols / Tile.col_warps / fragment;

    // Blocks go down a band of rows before they go across, so that those which run together share both operands in the
    // cache.
    constexpr int band = 8;
    const int row_tiles = (p.rows + Tile.rows - 1) / Tile.rows;
    const int col_tiles = ((p.outputs << p.gated) + Tile.cols - 1) / Tile.cols;
    const int band_top = blockIdx.x / (band * col_tiles) * band;
    const int band_height = min(band, row_tiles - band_top);
    const unsigned in_band = blockIdx.x - band_top * col_tiles;
    const int first_row = (band_top + in_band % band_height) * Tile.rows;
    const int first_col = in_band / band_height * Tile.cols;
    const int warp_row = warp() / Tile.col_warps * down * fragment;
    const int warp_col = warp() % Tile.col_warps * across * fragment;

    std::byte* const shared = shared_memory();
    const StagedOperands<Tile> staged{shared_address(shared), warp_row, warp_col};
    OperandLoader<Tile> loader(p, first_row, first_col,
                               reinterpret_cast<int*>(shared + Tile.operand_bytes(async_copies)));
    const int tiles = loader.tiles_left();
#pragma unroll
    for (int index = 0; index < stages - 1; ++index) {
        loader.start(staged.stage(index));
        loader.commit();
        loader.advance();
    }

    Accumulator sums[down][across] = {};
    if constexpr (fragments_ahead)
        sum_with_fragments_ahead(sums, loader, staged, tiles);
    else
        sum_tile_by_tile(sums, loader, staged, tiles);
    await_copies<0>();
    __syncthreads();

    float* const slab = reinterpret_cast<float*>(shared) + warp() * fragment * Tile.slab_stride();
    if (p.splits > 1)
        write_sums<Tile, Ending::split>(p, sums, slab, first_row + warp_row, first_col + warp_col);
    else if (p.gated)
        write_sums<Tile, Ending::gated>(p, sums, slab, first_row + warp_row, first_col + warp_col);
    else if (p.taps == folded_taps)
        write_sums<Tile, Ending::folded>(p, sums, slab, first_row + warp_row, first_col + warp_col);
    else
        write_sums<Tile, Ending::plain>(p, sums, slab, first_row + warp_row, first_col + warp_col);
}

} // namespace tintype::gpu
