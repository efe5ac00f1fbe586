#pragma once

#include "backends/gpu/kernels/tiles.h"
#include "backends/gpu/kernels/vector.cuh"

// From a product's sums to its output: biases, activation or gate, factors, and residual.

namespace tintype::gpu {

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

/// Where the block's corner of a pixel lies in the doubled picture.
TINTYPE_DEVICE int doubled_row(const ProductArguments& p, int row) {
    return 2 * (row + (row / p.width + blockIdx.z / 2) * p.width) + blockIdx.z % 2;
}

enum class Ending { plain, gated, split, folded };

/// Writes one warp's sums. They pass through `slab`, which turns the matrix unit's layout into whole vectors.
template <ProductTile Tile, Ending End, int Down, int Across>
TINTYPE_DEVICE void write_sums(const ProductArguments& p, const Accumulator (&sums)[Down][Across], float* slab,
                               int first_row, int first_col) {
    constexpr int inputs_per_vector = End == Ending::gated ? 2 * vector_width : vector_width;
    constexpr int row_vectors = Across * fragment / inputs_per_vector;
    constexpr int turns = (fragment * row_vectors + warp_size - 1) / warp_size;
    constexpr int stride = Tile.slab_stride();

    const auto for_each_vector = [&](int down, auto&& visit) {
#pragma unroll
        for (int turn = 0; turn < turns; ++turn) {
            const int index = turn * warp_size + lane();
            const int row = first_row + down * fragment + index / row_vectors;
            const int column = first_col / inputs_per_vector + index % row_vectors;
            if (index < fragment * row_vectors && row < p.rows && column * vector_width < p.outputs)
                visit(turn, row, column, slab + index / row_vectors * stride + index % row_vectors * inputs_per_vector);
        }
    };

    // All that the sums meet is asked for at once, into the registers that the operands have left. Where a warp takes
    // whole rows in a turn, a lane keeps to one column.
    constexpr int columns = warp_size % row_vectors == 0 ? 1 : turns;
    ColumnTerms terms[columns] = {};
    Vector gate_biases[columns] = {};
    if constexpr (End != Ending::split) {
        for_each_vector(0, [&](int turn, int, int column, const float*) {
            if (turn >= columns)
                return;
            terms[turn] = column_terms(p, column);
            if (End == Ending::gated && p.bias.address)
                gate_biases[turn] = load_vector(locate(p.bias, 0, column + p.outputs / vector_width));
        });
    }
    Vector residuals[Down][turns] = {};
    if ((End == Ending::plain || End == Ending::gated) && p.residual.address) {
#pragma unroll
        for (int down = 0; down < Down; ++down)
            for_each_vector(down, [&](int turn, int row, int column, const float*) {
                residuals[down][turn] = load_vector(locate(p.residual, row, column));
            });
    }

#pragma unroll
    for (int down = 0; down < Down; ++down) {
#pragma unroll
        for (int across = 0; across < Across; ++across)
            sums[down][across].store(slab + across * fragment, stride);
        sync_warp();
        for_each_vector(down, [&](int turn, int row, int column, const float* staged) {
            if constexpr (End == Ending::split) {
                store(partial_sums(p, blockIdx.y, row, column), load(staged));
            } else if constexpr (End == Ending::folded) {
                store(p.out, doubled_row(p, row), column, load(staged) += unpack(terms[turn % columns].bias));
            } else {
                Values values = load(staged);
                if constexpr (End == Ending::gated) {
                    Values gate = load(staged + vector_width);
                    activate(gate += unpack(gate_biases[turn % columns]), p.curve);
                    (values += unpack(terms[turn % columns].bias)) *= gate;
                } else {
                    values = finished(p, values, terms[turn % columns], row, column);
                }
                if (p.residual.address)
                    values += unpack(residuals[down][turn]);
                store(p.out, row, column, values);
            }
        });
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
