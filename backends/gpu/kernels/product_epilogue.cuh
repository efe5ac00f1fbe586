#pragma once

#include "backends/gpu/kernels/tiles.h"
#include "backends/gpu/kernels/vector.cuh"

// From a product's sums to its output: biases, activation, factors, and residual.

namespace tintype::gpu {

/// Where a block's tile lies in the output, and a warp's fragments in the tile. Blocks go down a band of rows before
/// they go across, so that those which run together share both operands in the cache.
template <ProductTile Tile>
struct TilePlace {
    static constexpr int down = Tile.rows / Tile.row_warps / fragment;
    static constexpr int across = Tile.cols / Tile.col_warps / fragment;
    int first_row, first_col;
    int warp_row = warp() / Tile.col_warps * down * fragment;
    int warp_col = warp() % Tile.col_warps * across * fragment;

    explicit TINTYPE_DEVICE TilePlace(const ProductArguments& p) {
        constexpr int band = 8;
        const int row_tiles = (p.rows + Tile.rows - 1) / Tile.rows;
        const int col_tiles = ((p.outputs << p.gated) + Tile.cols - 1) / Tile.cols;
        const int band_top = blockIdx.x / (band * col_tiles) * band;
        const int band_height = min(band, row_tiles - band_top);
        const unsigned in_band = blockIdx.x - band_top * col_tiles;
        first_row = (band_top + in_band % band_height) * Tile.rows;
        first_col = in_band / band_height * Tile.cols;
    }
};

/// What a vector of outputs needs in every row.
struct ColumnTerms {
    Vector bias, factors;
};

TINTYPE_DEVICE ColumnTerms column_terms(const ProductArguments& p, int column) {
    return {p.bias.address ? load_vector(locate(p.bias, 0, column)) : Vector{},
            p.factors.address ? load_vector(locate(p.factors, 0, column)) : Vector{}};
}

TINTYPE_DEVICE Values finished(const ProductArguments& p, Values sums, const ColumnTerms& terms, int row, int column) {
    sums += unpack(terms.bias);
    if (p.sample_bias.address)
        sums += load(p.sample_bias, row / (p.out_height * p.out_width), column);
    activate(sums, p.curve);
    if (p.factors.address)
        sums *= unpack(terms.factors);
    return sums;
}

TINTYPE_DEVICE float* partial_sums(const ProductArguments& p, int split, int row, int column) {
    return global_pointer<float>(p.partial_sums) +
           ((std::int64_t{split} * p.rows + row) * p.outputs + column * vector_width);
}

/// Where one corner of a pixel lies in the doubled picture.
TINTYPE_DEVICE int doubled_row(const ProductArguments& p, int row, int corner) {
    return 2 * (row + (row / p.width + corner / 2) * p.width) + corner % 2;
}

enum class Ending { full, split };

/// Writes one warp's sums. They pass through a slab, which turns the matrix unit's layout into whole vectors. There a
/// lane keeps to one column, and the warp takes as many whole rows in a turn as it can. This runs once, and waits
/// mostly for its own instructions, so it is a loop.
template <ProductTile Tile, Ending End, int Down, int Across>
TINTYPE_DEVICE void write_sums(const ProductArguments& p, const TilePlace<Tile>& place,
                               const Accumulator (&sums)[Down][Across]) {
    constexpr int row_vectors = Across * fragment / vector_width;
    constexpr int turn_rows = warp_size / row_vectors < fragment ? warp_size / row_vectors : fragment;
    constexpr int turns = (fragment + turn_rows - 1) / turn_rows;
    constexpr int stride = Tile.slab_stride();
    float* const slab = reinterpret_cast<float*>(shared_memory()) + warp() * fragment * stride;
    const int own_row = lane() / row_vectors;
    const int top = place.first_row + place.warp_row + own_row;
    const int column = (place.first_col + place.warp_col) / vector_width + lane() % row_vectors;
    const int rows = own_row < turn_rows && column * vector_width < p.outputs ? p.rows - top : 0;
    const auto is_inside = [&](int down, int turn) {
        return down * fragment + turn * turn_rows < rows &&
               ((turn + 1) * turn_rows <= fragment || turn * turn_rows + own_row < fragment);
    };

    // What the sums meet is asked for early, into the registers that the operands have left.
    const ColumnTerms terms = End != Ending::split && rows > 0 ? column_terms(p, column) : ColumnTerms{};
    const Vector* const first_residual = locate(p.residual, top, column);
    Vector next_residuals[turns] = {};
    const auto fetch_residual = [&](int down, int turn) {
        if (End != Ending::split && down < Down && p.residual.address && is_inside(down, turn))
            next_residuals[turn] =
                load_vector(first_residual + (down * fragment + turn * turn_rows) * p.residual.stride);
    };
#pragma unroll
    for (int turn = 0; turn < turns; ++turn)
        fetch_residual(0, turn);

#pragma unroll 1
    for (int down = 0; down < Down; ++down) {
#pragma unroll
        for (int i = 0; i < Down * Across; ++i)
            if (i / Across == down)
                sums[i / Across][i % Across].store(slab + i % Across * fragment, stride);
        sync_warp();
#pragma unroll
        for (int turn = 0; turn < turns; ++turn) {
            const int row = top + down * fragment + turn * turn_rows;
            const Values residual = unpack(next_residuals[turn]);
            fetch_residual(down + 1, turn);
            if (!is_inside(down, turn))
                continue;
            const Values values =
                load(slab + (turn * turn_rows + own_row) * stride + lane() % row_vectors * vector_width);
            if constexpr (End == Ending::split)
                store(partial_sums(p, blockIdx.y, row, column), values);
            else
                store(p.out, p.taps == folded_taps ? doubled_row(p, row, blockIdx.z) : row, column,
                      finished(p, values, terms, row, column) += residual);
        }
        sync_warp();
    }
}

/// Ends a split product. The parts are added in a fixed order, so the result is the same every time.
TINTYPE_DEVICE void add_partial_sums(const ProductArguments& p) {
    const int index = blockIdx.x * light_threads + threadIdx.x;
    const int row = index / (p.outputs / vector_width);
    const int column = index % (p.outputs / vector_width);
    if (row >= p.rows)
        return;
    const Values residual = p.residual.address ? load(p.residual, row, column) : Values{};
    const ColumnTerms terms = column_terms(p, column);
    Values values = {};
#pragma unroll 4
    for (int split = 0; split < p.splits; ++split)
        values += load(partial_sums(p, split, row, column));
    store(p.out, row, column, finished(p, values, terms, row, column) += residual);
}

} // namespace tintype::gpu
