#pragma once

#include "backends/gpu/kernels/product_epilogue.cuh"

// Most products have nothing more than a bias, a gate and a residual. The first two are done in the matrix unit's
// layout. Results then pass through shared memory as 16-bit values, and the block writes them in whole lines.

namespace tintype::gpu {

/// It arrives with the first operands, so that the ending need not wait for memory. Gates follow all of the values.
template <ProductTile Tile>
TINTYPE_DEVICE void fetch_bias(const ProductArguments& p, const TilePlace<Tile>& place) {
    const int own = threadIdx.x, vectors = Tile.cols / vector_width >> p.gated, outputs = p.outputs / vector_width;
    if (!async_copies || !p.bias.address || own >= Tile.cols / vector_width)
        return;
    const int column = (place.first_col >> p.gated) / vector_width + (own < vectors ? own : own - vectors);
    SharedCopy().start(shared_address(shared_memory()) + Tile.operand_bytes(async_copies) + own * vector_bytes,
                       locate(p.bias, 0, column + (own < vectors ? 0 : outputs)), column < outputs);
}

template <ProductTile Tile, bool Gated, int Down, int Across>
TINTYPE_DEVICE void add_bias(const ProductArguments& p, const TilePlace<Tile>& place,
                             Accumulator (&sums)[Down][Across]) {
    const auto bias = [&](int output, bool of_gate) {
        if constexpr (async_copies)
            return reinterpret_cast<const Half*>(shared_memory() +
                                                 Tile.operand_bytes(true))[output + (of_gate ? Tile.cols / 2 : 0)];
        else
            return global_pointer<Half>(
                p.bias.address)[min((place.first_col >> Gated) + output, p.outputs - 1) + (of_gate ? p.outputs : 0)];
    };
#pragma unroll
    for (int j = 0; j < Across; ++j) {
#pragma unroll
        for (int e = 0; e < Accumulator::size; ++e) {
            const int within = Gated ? Accumulator::gated_output(Accumulator::column(e)) : Accumulator::column(e);
            const float term = to_float(
                bias(((place.warp_col + j * fragment) >> Gated) + within, Gated && 2 * e >= Accumulator::size));
#pragma unroll
            for (auto& row : sums)
                row[j].at[e] += term;
        }
    }
}

/// Leaves each fragment's results in its first half.
template <int Across>
TINTYPE_DEVICE void apply_gates(const Curve& curve, Accumulator (&sums)[Across]) {
    constexpr int half = Accumulator::size / 2;
    float gates[Across * half];
#pragma unroll
    for (int n = 0; n < Across * half; ++n)
        gates[n] = sums[n / half].at[half + n % half];
    activate(gates, curve);
#pragma unroll
    for (int n = 0; n < Across * half; ++n)
        sums[n / half].at[n % half] *= gates[n];
}

template <ProductTile Tile, bool Gated, int Down, int Across>
TINTYPE_DEVICE void end_plainly(const ProductArguments& p, const TilePlace<Tile>& place,
                                Accumulator (&sums)[Down][Across]) {
    constexpr int width = Tile.cols / vector_width >> Gated, stride = (width | 1) * vector_width;
    constexpr int turns = Tile.rows * stride * 2 <= Tile.operand_bytes(async_copies) ? 1 : 2;
    constexpr int turn_rows = Tile.rows / turns;
    constexpr int pass_rows = Tile.row_warps * Tile.col_warps * warp_size / width;
    constexpr int passes = (turn_rows + pass_rows - 1) / pass_rows;
    static_assert(turn_rows * stride * 2 <= Tile.operand_bytes(async_copies) && Tile.row_warps % turns == 0);

    Half* const staged = reinterpret_cast<Half*>(shared_memory());
    const int own_row = threadIdx.x / width, own_column = threadIdx.x % width;
    const int column = (place.first_col >> Gated) / vector_width + own_column;
    if (p.bias.address)
        add_bias<Tile, Gated>(p, place, sums);
#pragma unroll 1
    for (int first = 0; first < Tile.rows; first += turn_rows) {
        const int top = place.first_row + first + own_row;
        const int rows =
            own_row < pass_rows && column * vector_width < p.outputs ? min(turn_rows - own_row, p.rows - top) : 0;
        const Vector* const residual = locate(p.residual, top, column);
        Vector* const out = locate(p.out, static_cast<int>(blockIdx.z) * p.rows + top, column);
        Vector residuals[passes];
        if (first > 0)
            __syncthreads();
#pragma unroll
        for (int i = 0; i < Down; ++i) {
            if (turns == 1 || place.warp_row / turn_rows * turn_rows == first) {
                Half* const line =
                    staged + (place.warp_row - first + i * fragment) * stride + (place.warp_col >> Gated);
                if constexpr (Gated)
                    apply_gates(p.curve, sums[i]);
#pragma unroll
                for (int j = 0; j < Across; ++j)
                    sums[i][j].template store<Gated>(line + (j * fragment >> Gated), stride);
            }
            // The residual is asked for bit by bit, into the registers that the sums have left.
            if (p.residual.address) {
#pragma unroll
                for (int pass = passes * i / Down; pass < passes * (i + 1) / Down; ++pass)
                    if (pass * pass_rows < rows)
                        residuals[pass] = load_vector(residual + pass * pass_rows * p.residual.stride);
            }
        }
        __syncthreads();
#pragma unroll
        for (int pass = 0; pass < passes; ++pass) {
            const Half* const own = staged + (pass * pass_rows + own_row) * stride + own_column * vector_width;
            if (pass * pass_rows >= rows)
                continue;
            Vector values = load_vector(reinterpret_cast<const Vector*>(own));
#pragma unroll
            for (int n = 0; n < vector_width / 2; ++n)
                if (p.residual.address)
                    values.pairs[n] = add_pairs(values.pairs[n], residuals[pass].pairs[n]);
            store_vector(out + pass * pass_rows * p.out.stride, values);
        }
    }
}

} // namespace tintype::gpu
