#pragma once

#include "backends/cuda/half.cuh"
#include "backends/cuda/hopper/matrix_units.cuh"
#include "backends/gpu/kernels/vector.cuh"

namespace tintype::hopper {

/// A block stays on its multiprocessor and takes tile after tile, so the next one's operands arrive while it writes
/// this one's. Tiles go down a band of rows before they go across, so that blocks share both operands in the cache.
template <ProductTile Tile, class Visit>
TINTYPE_DEVICE void for_each_tile(const gpu::ProductArguments& p, Visit&& visit) {
    constexpr int band = 16;
    const int outputs = Tile.cols >> p.gated;
    const int row_tiles = (p.rows + Tile.rows - 1) / Tile.rows, col_tiles = (p.outputs + outputs - 1) / outputs;
#pragma unroll 1
    for (int tile = blockIdx.x; tile < row_tiles * col_tiles; tile += gridDim.x) {
        const int band_top = tile / (band * col_tiles) * band;
        const int band_height = min(band, row_tiles - band_top), in_band = tile - band_top * col_tiles;
        visit((band_top + in_band % band_height) * Tile.rows, in_band / band_height * outputs);
    }
}

/// Past the compiler's fear that an output overlaps it.
TINTYPE_DEVICE gpu::Vector fetch(const gpu::Rows& rows, int row, int column, bool present) {
    const uint4 bits = present ? __ldg(reinterpret_cast<const uint4*>(gpu::locate(rows, row, column))) : uint4{};
    return {bits.x, bits.y, bits.z, bits.w};
}

template <int Cols>
TINTYPE_DEVICE gpu::Values vector_of(const Sums<Cols>& sums, int run, int half) {
    gpu::Values values;
#pragma unroll
    for (int i = 0; i < gpu::vector_width; ++i)
        values.at[i] = sums.at[16 * run + i / 2 * 4 + 2 * half + i % 2];
    return values;
}

/// Of a gated product, the first half of the sums are the values and the second their gates.
template <bool Gated, int Cols>
TINTYPE_DEVICE void write_sums(const gpu::ProductArguments& p, const Sums<Cols>& sums, int first_row, int first_col) {
    constexpr int runs = Cols / run_outputs >> Gated, run_vectors = run_outputs / gpu::vector_width;
    const int top = first_row + sums.first_row(), columns = p.outputs / gpu::vector_width;
    const auto column_of = [&](int run) { return first_col / gpu::vector_width + run * run_vectors + gpu::lane() % 4; };
    const auto is_inside = [&](int run, int half) { return top + 8 * half < p.rows && column_of(run) < columns; };

    gpu::Vector residuals[runs][2];
#pragma unroll
    for (int i = 0; i < 2 * runs; ++i)
        residuals[i / 2][i % 2] =
            fetch(p.residual, top + 8 * (i % 2), column_of(i / 2), p.residual.address && is_inside(i / 2, i % 2));
#pragma unroll
    for (int run = 0; run < runs; ++run) {
        const int column = column_of(run);
        const bool biased = p.bias.address && column < columns;
        const gpu::Vector bias = fetch(p.bias, 0, column, biased);
        const gpu::Vector second = Gated ? fetch(p.bias, 0, columns + column, biased)
                                         : fetch(p.factors, 0, column, p.factors.address && column < columns);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            gpu::Values values = vector_of(sums, run, half) += gpu::unpack(bias);
            if constexpr (Gated) {
                gpu::Values gate = vector_of(sums, runs + run, half) += gpu::unpack(second);
                gpu::activate(gate, p.curve);
                values *= gate;
            } else {
                gpu::activate(values, p.curve);
                if (p.factors.address)
                    values *= gpu::unpack(second);
            }
            if (is_inside(run, half))
                gpu::store(p.out, top + 8 * half, column, values += gpu::unpack(residuals[run][half]));
        }
    }
}

/// A linear layer. One thread starts the copies, and two groups of warps each multiply half of a tile's rows.
template <ProductTile Tile>
TINTYPE_DEVICE void product(const ProductArguments& arguments) {
    constexpr int x_bytes = Tile.rows * line_bytes;
    const gpu::ProductArguments& p = arguments.p;
    __shared__ std::uint64_t barriers[2 * Tile.stages()];
    Ring<Tile.stages(), Tile.stage_bytes()> ring{first_box(), gpu::shared_address(barriers)};
    if (threadIdx.x == 0)
        ring.prepare(Tile.groups * 4);
    __syncthreads();

    const int group = threadIdx.x / group_threads;
    if (group == Tile.groups) {
        keep_registers<40>();
        if (threadIdx.x % group_threads != 0)
            return;
        for_each_tile<Tile>(p, [&](int first_row, int first_col) {
            for (int input = 0; input < p.inputs; input += line_values, ring.advance()) {
                ring.begin_filling();
                ring.full().copy(ring.stage(), arguments.x, input, first_row, 0);
                for (int half = 0; half <= p.gated; ++half)
                    ring.full().copy_runs(ring.stage() + x_bytes + half * Tile.cols / 2 * line_bytes, arguments.weight,
                                          input, (half * p.outputs + first_col) / run_outputs);
            }
        });
    } else {
        take_registers<232>();
        for_each_tile<Tile>(p, [&](int first_row, int first_col) {
            Sums<Tile.cols> sums;
            auto before = ring;
#pragma unroll 1
            for (int input = 0; input < p.inputs; input += line_values, ring.advance()) {
                ring.begin_reading();
                sums.begin();
#pragma unroll
                for (int term = 0; term < line_values; term += step_depth)
                    sums.multiply(operand_at(ring.stage() + group * group_rows * line_bytes + 2 * term),
                                  operand_at(ring.stage() + x_bytes + 2 * term), input + term);
                sums.commit();
                sums.template wait<1>();
                if (input > 0)
                    before.end_reading();
                before = ring;
            }
            sums.template wait<0>();
            before.end_reading();
            if (Tile.cols % (2 * run_outputs) == 0 && p.gated)
                write_sums<true>(p, sums, first_row + group * group_rows, first_col);
            else
                write_sums<false>(p, sums, first_row + group * group_rows, first_col);
        });
    }
}

} // namespace tintype::hopper
