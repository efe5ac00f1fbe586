#pragma once

#include "backends/gpu/kernels/product_epilogue.cuh"
#include "backends/gpu/kernels/product_operands.cuh"

namespace tintype::gpu {

/// One block computes one tile of the output, over the part of the sum that blockIdx.y names.
///
/// Two pipelines keep the matrix units fed: copies run `stages - 1` tiles ahead in shared memory, and fragment loads
/// one step ahead in registers.
template <ProductTile Tile>
TINTYPE_DEVICE void product(const ProductArguments& p) {
    constexpr int stages = Tile.stages(async_copies);
    constexpr int steps = Tile.depth / fragment;
    constexpr int down = Tile.rows / Tile.row_warps / fragment;
    constexpr int across = Tile.cols / Tile.col_warps / fragment;
    using Loader = OperandLoader<Tile>;

    const int col_tiles = ((p.outputs << p.gated) + Tile.cols - 1) / Tile.cols;
    const int first_row = blockIdx.x / col_tiles * Tile.rows;
    const int first_col = blockIdx.x % col_tiles * Tile.cols;
    const int warp_row = warp() / Tile.col_warps * down * fragment;
    const int warp_col = warp() % Tile.col_warps * across * fragment;

    std::byte* const shared = shared_memory();
    const auto stage = [&](int index) { return shared_address(shared) + index * Tile.stage_bytes(); };
    Loader loader(p, first_row, first_col, reinterpret_cast<int*>(shared + Tile.operand_bytes(async_copies)));
    const int tiles = loader.tiles_left();
#pragma unroll
    for (int index = 0; index < stages - 1; ++index) {
        loader.start(stage(index));
        loader.commit();
        loader.advance();
    }

    Accumulator sums[down][across] = {};
    LeftFragment x[2][down];
    RightFragment weight[2][across];
    const auto load_fragments = [&](int index, int step) {
        const SwizzledTile<Tile.depth> x_tile{stage(index) + warp_row * Tile.depth * 2};
        const SwizzledTile<Tile.depth> weight_tile{stage(index) + (Tile.rows + warp_col) * Tile.depth * 2};
#pragma unroll
        for (int i = 0; i < down; ++i)
            x[step % 2][i].load(x_tile, i * fragment, step * fragment);
#pragma unroll
        for (int j = 0; j < across; ++j)
            weight[step % 2][j].load(weight_tile, j * fragment, step * fragment);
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
                loader.start(stage(writing), Loader::passes * step / (steps - 1),
                             Loader::passes * (step + 1) / (steps - 1));
#pragma unroll
            for (int i = 0; i < down; ++i)
#pragma unroll
                for (int j = 0; j < across; ++j)
                    sums[i][j].add_product(x[step % 2][i], weight[step % 2][j]);
        }
        loader.advance();
    }
    await_copies<0>();
    __syncthreads();

    float* const slab = reinterpret_cast<float*>(shared) + warp() * fragment * Tile.slab_stride();
    if (p.splits > 1)
        write_sums<Tile, Ending::split>(p, sums, slab, first_row + warp_row, first_col + warp_col);
    else if (p.gated)
        write_sums<Tile, Ending::gated>(p, sums, slab, first_row + warp_row, first_col + warp_col);
    else
        write_sums<Tile, Ending::plain>(p, sums, slab, first_row + warp_row, first_col + warp_col);
}

} // namespace tintype::gpu
