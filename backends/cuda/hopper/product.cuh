#pragma once

#include "backends/cuda/hopper/matrix_units.cuh"
#include "backends/cuda/tensor_core.cuh"
#include "backends/gpu/kernels/product_epilogue.cuh"

namespace tintype::hopper {

/// One tile of the output over a part of its sum, or for one corner of a folded filter.
struct Task {
    int first_row, first_col;
    int split, corner;
    int first_chunk, end_chunk; ///< Lines of terms, tap by tap.
};

/// A block stays on its multiprocessor and takes task after task, so the next one's operands arrive while it writes
/// this one's. Tiles go down a band of rows before they go across, so that blocks share both operands in the cache.
template <ProductTile Tile, class Visit>
TINTYPE_DEVICE void for_each_task(const gpu::ProductArguments& p, Visit&& visit) {
    constexpr int band = 16;
    const int outputs = Tile.cols >> p.gated, chunks = p.taps * ((p.inputs + line_values - 1) / line_values);
    const int row_tiles = (p.rows + Tile.rows - 1) / Tile.rows, col_tiles = (p.outputs + outputs - 1) / outputs;
    const int parts = p.taps == gpu::folded_taps ? gpu::corners : p.splits;
#pragma unroll 1
    for (int task = blockIdx.x; task < row_tiles * col_tiles * parts; task += gridDim.x) {
        const int tile = task / parts, part = task % parts, split = p.splits > 1 ? part : 0;
        const int band_top = tile / (band * col_tiles) * band;
        const int band_height = min(band, row_tiles - band_top), in_band = tile - band_top * col_tiles;
        visit(Task{(band_top + in_band % band_height) * Tile.rows, in_band / band_height * outputs, split, part - split,
                   chunks * split / p.splits, chunks * (split + 1) / p.splits});
    }
}

/// Starts the copies of one task's operands, each as soon as its stage is empty.
template <ProductTile Tile, class Stages>
TINTYPE_DEVICE void send_operands(const ProductArguments& arguments, const Task& task, Stages& ring) {
    const gpu::ProductArguments& p = arguments.p;
    const int tap_chunks = (p.inputs + line_values - 1) / line_values;
    int left = 0, top = 0, sample = 0;
    if (p.taps > 1) {
        const int line = task.first_row / p.out_width;
        left = task.first_row % p.out_width * p.stride - p.pad;
        top = line % p.out_height * p.stride - p.pad;
        sample = line / p.out_height;
    }
    int tap = task.first_chunk / tap_chunks, input = task.first_chunk % tap_chunks * line_values;
    for (int chunk = task.first_chunk; chunk < task.end_chunk; ++chunk, ring.advance()) {
        ring.begin_filling();
        if (p.taps == 1)
            ring.full().copy(ring.stage(), arguments.x, input, 0, task.first_row, 0);
        else if (p.taps == gpu::folded_taps)
            ring.full().copy_tap(ring.stage(), arguments.x, input, left, top, sample, tap % 2 + task.corner % 2,
                                 tap / 2 + task.corner / 2);
        else
            ring.full().copy_tap(ring.stage(), arguments.x, input, left, top, sample, tap % 3, tap / 3);
        // A line that runs on into the next tap's weights meets zeros there.
        for (int half = 0; half <= p.gated; ++half)
            ring.full().copy_runs(ring.stage() + (Tile.rows + half * Tile.cols / 2) * line_bytes, arguments.weight,
                                  tap * p.inputs + input,
                                  ((half + task.corner) * p.outputs + task.first_col) / run_outputs);
        if ((input += line_values) >= p.inputs) {
            input = 0;
            ++tap;
        }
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

template <int Cols>
TINTYPE_DEVICE void write_partial_sums(const gpu::ProductArguments& p, const Sums<Cols>& sums, const Task& task) {
#pragma unroll
    for (int i = 0; i < 2 * Cols / run_outputs; ++i) {
        const int row = task.first_row + sums.first_row() + 8 * (i % 2);
        const int column = (task.first_col + i / 2 * run_outputs) / gpu::vector_width + gpu::lane() % 4;
        if (row < p.rows && column * gpu::vector_width < p.outputs)
            gpu::store(gpu::partial_sums(p, task.split, row, column), vector_of(sums, i / 2, i % 2));
    }
}

/// Of a gated product, the first half of the sums are the values and the second their gates.
template <bool Gated, int Cols>
TINTYPE_DEVICE void write_sums(const gpu::ProductArguments& p, const Sums<Cols>& sums, const Task& task) {
    constexpr int runs = Cols / run_outputs >> Gated, run_vectors = run_outputs / gpu::vector_width;
    const int top = task.first_row + sums.first_row(), columns = p.outputs / gpu::vector_width;
    const auto column_of = [&](int run) {
        return task.first_col / gpu::vector_width + run * run_vectors + gpu::lane() % 4;
    };
    const auto is_inside = [&](int run, int half) { return top + 8 * half < p.rows && column_of(run) < columns; };

    int out_rows[2] = {top, top + 8}, samples[2] = {};
#pragma unroll
    for (int half = 0; half < 2 && !Gated; ++half) {
        if (p.sample_bias.address)
            samples[half] = out_rows[half] / (p.out_height * p.out_width);
        if (p.taps == gpu::folded_taps)
            out_rows[half] = gpu::doubled_row(p, out_rows[half], task.corner);
    }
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
                if (p.sample_bias.address)
                    values += gpu::unpack(fetch(p.sample_bias, samples[half], column, is_inside(run, half)));
                gpu::activate(values, p.curve);
                if (p.factors.address)
                    values *= gpu::unpack(second);
            }
            if (is_inside(run, half))
                gpu::store(p.out, out_rows[half], column, values += gpu::unpack(residuals[run][half]));
        }
    }
}

/// A linear layer or a convolution. One thread starts the copies, and two groups of warps each multiply half of a
/// tile's rows.
template <ProductTile Tile>
TINTYPE_DEVICE void product(const ProductArguments& arguments) {
    const gpu::ProductArguments& p = arguments.p;
    __shared__ std::uint64_t barriers[2 * Tile.stages()];
    Ring<Tile.stages(), Tile.stage_bytes()> ring{first_box(), gpu::shared_address(barriers)};
    if (threadIdx.x == 0)
        ring.prepare(Tile.groups * 4);
    __syncthreads();

    const int group = threadIdx.x / group_threads;
    if (group == Tile.groups) {
        keep_registers<40>();
        if (threadIdx.x % group_threads == 0)
            for_each_task<Tile>(p, [&](const Task& task) { send_operands<Tile>(arguments, task, ring); });
    } else {
        take_registers<232>();
        for_each_task<Tile>(p, [&](Task task) {
            Sums<Tile.cols> sums;
            auto before = ring;
#pragma unroll 1
            for (int chunk = 0; chunk < task.end_chunk - task.first_chunk; ++chunk, ring.advance()) {
                ring.begin_reading();
                sums.begin();
#pragma unroll
                for (int term = 0; term < line_values; term += step_depth)
                    sums.multiply(operand_at(ring.stage() + group * group_rows * line_bytes + 2 * term),
                                  operand_at(ring.stage() + Tile.rows * line_bytes + 2 * term), chunk + term);
                sums.commit();
                sums.template wait<1>();
                if (chunk > 0)
                    before.end_reading();
                before = ring;
            }
            sums.template wait<0>();
            before.end_reading();

            task.first_row += group * group_rows;
            if constexpr (Tile.cols % (2 * run_outputs) == 0)
                if (p.gated)
                    return write_sums<true>(p, sums, task);
            if (p.splits > 1)
                write_partial_sums(p, sums, task);
            else
                write_sums<false>(p, sums, task);
        });
    }
}

} // namespace tintype::hopper
