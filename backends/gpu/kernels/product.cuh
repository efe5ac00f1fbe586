#pragma once

#include "backends/gpu/kernels/product_operands.cuh"
#include "backends/gpu/kernels/product_plain_ending.cuh"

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
template <ProductTile Tile, class Sums, int Down, int Across, class Loader>
TINTYPE_DEVICE void sum_with_fragments_ahead(Sums (&sums)[Down][Across], Loader& loader,
                                             const StagedOperands<Tile>& staged, int tiles) {
    constexpr int stages = Tile.stages(async_copies);
    constexpr int steps = Tile.depth / fragment;
    LeftFragment x[Down]; // Each gives way to the next step's as soon as it has been used.
    RightFragment weight[2][Across];
    int reading = 0;
    int writing = stages - 1;
    const auto load_x = [&](int step, int i) { x[i].load(staged.x(reading), i * fragment, step % steps * fragment); };
    const auto load_weight = [&](int step) {
#pragma unroll
        for (int j = 0; j < Across; ++j)
            weight[step % 2][j].load(staged.weight(reading), j * fragment, step % steps * fragment);
    };
    await_copies<stages - 2>();
    __syncthreads();
    load_weight(0);
#pragma unroll
    for (int i = 0; i < Down; ++i)
        load_x(0, i);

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
            load_weight(step + 1);
            if (step < steps - 1)
                loader.start(staged.stage(writing), Loader::passes * step / (steps - 1),
                             Loader::passes * (step + 1) / (steps - 1));
#pragma unroll
            for (int i = 0; i < Down; ++i) {
#pragma unroll
                for (int j = 0; j < Across; ++j)
                    sums[i][j].add_product(x[i], weight[step % 2][j]);
                load_x(step + 1, i);
            }
        }
        loader.advance();
    }
}

/// For chips whose fragments are too large to hold twice. Other warps hide the wait for shared memory there, and the
/// shim takes a whole tile's depth at once.
template <ProductTile Tile, class Sums, int Down, int Across, class Loader>
TINTYPE_DEVICE void sum_tile_by_tile(Sums (&sums)[Down][Across], Loader& loader, const StagedOperands<Tile>& staged,
                                     int tiles) {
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

template <ProductTile Tile, class Sums, int Down, int Across, class Loader>
TINTYPE_DEVICE void sum_from(Loader loader, const TilePlace<Tile>& place, Sums (&sums)[Down][Across]) {
    const StagedOperands<Tile> staged{shared_address(shared_memory()), place.warp_row, place.warp_col};
    const int tiles = loader.tiles_left();
#pragma unroll
    for (int index = 0; index < Tile.stages(async_copies) - 1; ++index) {
        loader.start(staged.stage(index));
        loader.commit();
        loader.advance();
    }
    if constexpr (fragments_ahead)
        sum_with_fragments_ahead(sums, loader, staged, tiles);
    else
        sum_tile_by_tile(sums, loader, staged, tiles);
}

/// Over the part of the sum that blockIdx.y names. blockIdx.z names the layer, or a folded filter's corner.
template <ProductTile Tile, class Sums, int Down, int Across>
TINTYPE_DEVICE void sum_tile(const ProductArguments& p, const TilePlace<Tile>& place, Sums (&sums)[Down][Across]) {
    fetch_bias(p, place);
    if (PlainLoader<Tile>::serves(p, place.first_row, place.first_col))
        sum_from(PlainLoader<Tile>(p, place.first_row, place.first_col), place, sums);
    else
        sum_from(GatheringLoader<Tile>(p, place.first_row, place.first_col), place, sums);
    await_copies<0>();
    __syncthreads();
}

/// One block computes one tile of the output.
template <ProductTile Tile>
TINTYPE_DEVICE void product(const ProductArguments& p) {
    const TilePlace<Tile> place(p);
    Accumulator sums[TilePlace<Tile>::down][TilePlace<Tile>::across] = {};
    sum_tile(p, place, sums);
    if (p.splits > 1)
        write_sums<Tile, Ending::split>(p, place, sums);
    else if (p.gated)
        end_plainly<Tile, true>(p, place, sums);
    else if (p.taps == folded_taps || p.curve.a != 0 || p.sample_bias.address || p.factors.address)
        write_sums<Tile, Ending::full>(p, place, sums);
    else
        end_plainly<Tile, false>(p, place, sums);
}

} // namespace tintype::gpu
