#pragma once

#include "backends/cuda/half.cuh"
#include "backends/cuda/hopper/matrix_units.cuh"
#include "backends/gpu/kernels/vector.cuh"

namespace tintype::hopper {

/// Of a thread's two rows. Four lanes share a row, and each keeps its own part of the total.
struct RunningSoftmax {
    float peaks[2] = {-INFINITY, -INFINITY}; ///< Already scaled.
    float totals[2] = {};

    /// Turns scores into packed weights, and brings the earlier sums to the same peaks.
    template <int Keys, int Cols>
    TINTYPE_DEVICE void update(const Sums<Keys>& scores, std::uint32_t (&weights)[Keys / 4], Sums<Cols>& out,
                               float scale) {
        float highest[2] = {-INFINITY, -INFINITY}, shrink[2];
#pragma unroll
        for (int i = 0; i < scores.size; ++i)
            highest[scores.half(i)] = fmaxf(highest[scores.half(i)], scores.at[i]);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            float peak = fmaxf(peaks[half], highest[half] * scale);
            peak = fmaxf(peak, gpu::shuffle_xor(peak, 1));
            peak = fmaxf(peak, gpu::shuffle_xor(peak, 2));
            shrink[half] = gpu::fast_exp2(peaks[half] - peak);
            peaks[half] = peak;
            totals[half] *= shrink[half];
        }
#pragma unroll
        for (int i = 0; i < out.size; ++i)
            out.at[i] *= shrink[out.half(i)];
#pragma unroll
        for (int i = 0; i < scores.size; i += 2) {
            const int half = scores.half(i);
            const float first = gpu::fast_exp2(fmaf(scores.at[i], scale, -peaks[half]));
            const float second = gpu::fast_exp2(fmaf(scores.at[i + 1], scale, -peaks[half]));
            totals[half] += first + second;
            weights[i / 2] = gpu::pack_pair(first, second);
        }
    }

    TINTYPE_DEVICE float total(int half) const {
        const float pair = totals[half] + gpu::shuffle_xor(totals[half], 1);
        return pair + gpu::shuffle_xor(pair, 2);
    }
};

/// The grid is [tiles of queries, heads, samples]. While one group of warps takes its softmax, the other two keep the
/// matrix units busy. Tiles of keys end at the last key that may be seen, so the first starts before key 0, where the
/// copy engine makes zeros, and hidden keys are never read.
template <AttentionTile Tile>
TINTYPE_DEVICE void attention(const AttentionArguments& arguments) {
    constexpr int query_box = Tile.rows * line_bytes, key_box = Tile.keys * line_bytes;
    const gpu::AttentionArguments& p = arguments.p;
    __shared__ std::uint64_t barriers[2 * Tile.stages + 1];
    const SharedAddress queries = first_box();
    const Barrier queries_there{gpu::shared_address(barriers + 2 * Tile.stages)};
    Ring<Tile.stages, Tile.stage_bytes()> ring{queries + Tile.query_bytes(), gpu::shared_address(barriers)};
    if (threadIdx.x == 0) {
        ring.prepare(Tile.groups * 4);
        queries_there.prepare(1);
    }
    __syncthreads();

    const int first_query = blockIdx.x * Tile.rows, head = blockIdx.y, sample = blockIdx.z;
    const int key_count = p.key_lengths ? min(p.keys, gpu::global_pointer<int>(p.key_lengths)[sample]) : p.keys;
    const int first_key = -(-key_count & (Tile.keys - 1));
    const int group = threadIdx.x / group_threads;
    if (group == Tile.groups) {
        keep_registers<32>();
        if (threadIdx.x % group_threads != 0)
            return;
        queries_there.expect(Tile.query_bytes());
        for (int line = 0; line < Tile.lines(); ++line)
            queries_there.copy(queries + line * query_box, arguments.q, line * line_values, head, first_query, sample);
        const auto send = [&, key_head = head / p.group](const TensorMap& map, int key) {
            ring.begin_filling();
            for (int line = 0; line < Tile.lines(); ++line)
                ring.full().copy(ring.stage() + line * key_box, map, line * line_values, key_head, key, sample);
            ring.advance();
        };
        for (int key = first_key; key < key_count; key += Tile.keys) {
            send(arguments.k, key);
            send(arguments.v, key);
        }
    } else {
        take_registers<160>();
        Sums<Tile.width> out{};
        RunningSoftmax softmax;
        queries_there.wait(0);
#pragma unroll 1
        for (int key = first_key; key < key_count; key += Tile.keys) {
            Sums<Tile.keys> scores;
            ring.begin_reading();
            scores.begin();
#pragma unroll
            for (int term = 0; term < Tile.width; term += step_depth) {
                const int line = term / line_values, along = 2 * (term % line_values);
                scores.multiply(operand_at(queries + line * query_box + group * group_rows * line_bytes + along),
                                operand_at(ring.stage() + line * key_box + along), term);
            }
            scores.commit();
            scores.template wait<0>();
            ring.end_reading();
            ring.advance();

            if (key < 0) {
#pragma unroll
                for (int i = 0; i < scores.size; ++i)
                    scores.at[i] = key + scores.column(i) < 0 ? -INFINITY : scores.at[i];
            }
            std::uint32_t weights[Tile.keys / 4];
            softmax.update(scores, weights, out, p.scale * gpu::log2_e);

            ring.begin_reading();
            hold(weights);
            out.begin();
#pragma unroll
            for (int step = 0; step < Tile.keys / step_depth; ++step)
                out.multiply(weights[4 * step], weights[4 * step + 1], weights[4 * step + 2], weights[4 * step + 3],
                             operand_at(ring.stage() + step * step_depth * line_bytes, key_box));
            out.commit();
            out.template wait<0>();
            ring.end_reading();
            ring.advance();
        }

        const float shares[2] = {1 / softmax.total(0), 1 / softmax.total(1)};
#pragma unroll
        for (int i = 0; i < out.size; i += 2) {
            const int query = first_query + group * group_rows + out.first_row() + 8 * out.half(i);
            const float share = shares[out.half(i)];
            if (query < p.queries && out.column(i) < p.head_size)
                gpu::locate(p.out, sample * p.queries + query, head * p.head_size / gpu::vector_width + i / 4)
                    ->pairs[gpu::lane() % 4] = gpu::pack_pair(out.at[i] * share, out.at[i + 1] * share);
        }
    }
}

} // namespace tintype::hopper
