#pragma once

#include "backends/gpu/kernels/softmax.cuh"
#include "backends/gpu/kernels/tiles.h"

#include <numeric>

namespace tintype::gpu {

template <int RowBytes>
struct PaddedTile {
    static constexpr int row_bytes = RowBytes;
    SharedAddress base;

    TINTYPE_DEVICE SharedAddress at(int block_row, int row, int column) const {
        return base + (block_row + row) * RowBytes + column * vector_bytes;
    }
};

/// Copies `Count` rows of one head into shared memory, with zeros past the head's size and past the last row.
template <AttentionTile Tile, int Count>
class HeadLoader {
    static constexpr int threads = Tile.row_warps * Tile.slices * warp_size;
    static constexpr int vectors = Tile.width() / vector_width;
    static constexpr int row_threads = std::gcd(vectors, threads); // So that a thread's copies differ by constants.
    static constexpr int row_passes = vectors / row_threads;
    /// If there are more threads than vectors to go round, several make the same copy.
    static constexpr int pass_rows = threads / row_threads < Count ? threads / row_threads : Count;
    static constexpr int passes = (Count + pass_rows - 1) / pass_rows * row_passes;

public:
    TINTYPE_DEVICE void start(PaddedTile<Tile.row_bytes()> to, const Vector* from, int stride, int rows,
                              int head_size) {
        const int first_row =
            pass_rows * row_threads < threads ? threadIdx.x / row_threads % pass_rows : threadIdx.x / row_threads;
        const int first_column = threadIdx.x % row_threads;
        const SharedAddress target = opaque(to.at(0, first_row, first_column));
        from = opaque(from + (first_row * stride + first_column));
#pragma unroll
        for (int i = 0; i < passes; ++i) {
            const int row = min(i / row_passes * pass_rows, Count - pass_rows); // The last pass may overlap.
            const int column = i % row_passes * row_threads;
            copies_[i].start(target + row * Tile.row_bytes() + column * vector_bytes, from + row * stride + column,
                             first_row < rows - row && (first_column + column) * vector_width < head_size);
        }
    }

    /// Waits for the whole block's copies.
    TINTYPE_DEVICE void finish() {
#pragma unroll
        for (const SharedCopy& copy : copies_)
            copy.finish();
        commit_copies();
        await_copies<0>();
        __syncthreads();
    }

private:
    SharedCopy copies_[passes];
};

/// The grid is [tiles of queries, heads, samples]. Values arrive while scores are computed, and the next keys while
/// values are summed. Scores never leave the chip.
template <AttentionTile Tile>
TINTYPE_DEVICE void attention(const AttentionArguments& p) {
    constexpr int down = Tile.warp_rows / fragment;
    constexpr int depth = Tile.slice_width / fragment;
    constexpr int across = Tile.keys / fragment;
    using SharedTile = PaddedTile<Tile.row_bytes()>;

    std::byte* const shared = shared_memory();
    const SharedTile keys{shared_address(shared)};
    const SharedTile values{keys.at(Tile.keys, 0, 0)};
    const SharedTile staged_queries{keys.at(Tile.first_query_row(), 0, 0)};
    const int first_query = blockIdx.x * Tile.rows();
    const int head = blockIdx.y * p.head_size / vector_width;
    const int key_head = blockIdx.y / p.group * p.head_size / vector_width;
    const int sample = blockIdx.z;
    const int warp_row = warp() / Tile.slices * Tile.warp_rows;
    const int slice = warp() % Tile.slices;

    HeadLoader<Tile, Tile.rows()> query_loader;
    query_loader.start(staged_queries, locate(p.q, sample * p.queries + first_query, head), p.q.stride,
                       p.queries - first_query, p.head_size);
    int key_count = p.key_lengths ? min(p.keys, global_pointer<int>(p.key_lengths)[sample]) : p.keys;
    if (p.causal)
        key_count = min(key_count, first_query + Tile.rows());
    HeadLoader<Tile, Tile.keys> loader;
    const auto start = [&](SharedTile to, const Rows& from, int first_key) {
        loader.start(to, locate(from, sample * p.keys + first_key, key_head), from.stride, key_count - first_key,
                     p.head_size);
    };
    start(keys, p.k, 0);
    query_loader.finish();
    LeftFragment queries[down][depth];
    const auto load_queries = [&](int d) {
#pragma unroll
        for (int i = 0; i < down; ++i)
            queries[i][d].load(staged_queries, warp_row + i * fragment, slice * Tile.slice_width + d * fragment);
    };
    if constexpr (Tile.holds_queries()) {
#pragma unroll
        for (int d = 0; d < depth; ++d)
            load_queries(d);
    }

    Accumulator out[down][depth] = {};
    OnlineSoftmax<down> softmax;
#pragma unroll 1
    for (int first_key = 0; first_key < key_count; first_key += Tile.keys) {
        loader.finish();
        start(values, p.v, first_key);
        Accumulator scores[down][across] = {};
#pragma unroll
        for (int d = 0; d < depth; ++d) {
            if constexpr (!Tile.holds_queries())
                load_queries(d);
#pragma unroll
            for (int j = 0; j < across; ++j) {
                RightFragment key;
                key.load(keys, j * fragment, slice * Tile.slice_width + d * fragment);
#pragma unroll
                for (int i = 0; i < down; ++i)
                    scores[i][j].add_product(queries[i][d], key);
            }
        }

        // Each lane's partial scores lie where the same lane of the other slices will look for them.
        constexpr int lane_scores = down * across * Accumulator::size;
        float* const exchange = reinterpret_cast<float*>(shared + Tile.operand_bytes()) + lane() +
                                (warp() - slice) * lane_scores * warp_size;
        const auto for_each_score = [&](auto&& visit) {
#pragma unroll
            for (int n = 0; n < lane_scores; ++n) {
                const int i = n / Accumulator::size / across;
                const int j = n / Accumulator::size % across;
                visit(scores[i][j].at[n % Accumulator::size], n, i * fragment + Accumulator::row(n % Accumulator::size),
                      j * fragment + Accumulator::column(n % Accumulator::size));
            }
        };
        if constexpr (Tile.slices > 1)
            for_each_score(
                [&](float score, int n, int, int) { exchange[(slice * lane_scores + n) * warp_size] = score; });
        loader.finish();
        start(keys, p.k, first_key + Tile.keys);
        if constexpr (Tile.slices > 1) {
            for_each_score([&](float& score, int n, int, int) {
                score = 0;
#pragma unroll
                for (int other = 0; other < Tile.slices; ++other)
                    score += exchange[(other * lane_scores + n) * warp_size];
            });
        }

        if (Tile.biased && p.bias) {
            const float* const bias = global_pointer<float>(p.bias) + blockIdx.y * (p.queries + p.keys - 1);
            for_each_score([&, unit = 1 / p.scale](float& score, int, int row, int column) {
                const int query = min(first_query + warp_row + row, p.queries - 1);
                score = fmaf(bias[p.queries - 1 - query + min(first_key + column, p.keys - 1)], unit, score);
            });
        }
        if (p.causal || first_key + Tile.keys > key_count) {
            for_each_score([&](float& score, int, int row, int column) {
                if (first_key + column >= (p.causal ? min(key_count, first_query + warp_row + row + 1) : key_count))
                    score = -INFINITY;
            });
        }
        softmax.update(scores, out, p.scale * log2_e);

#pragma unroll
        for (int j = 0; j < across; ++j) {
#pragma unroll
            for (int d = 0; d < depth; ++d) {
                RightFragment value;
                value.load_transposed(values, j * fragment, slice * Tile.slice_width + d * fragment);
#pragma unroll
                for (int i = 0; i < down; ++i)
                    out[i][d].add_product(scores[i][j].as_left(), value);
            }
        }
    }
    loader.finish();

    softmax.normalise(out);
    constexpr int stride = Tile.row_bytes() / sizeof(Half);
    Half* const staged = reinterpret_cast<Half*>(shared);
#pragma unroll
    for (int i = 0; i < down; ++i) {
#pragma unroll
        for (int d = 0; d < depth; ++d)
            out[i][d].store(staged + (warp_row + i * fragment) * stride + slice * Tile.slice_width + d * fragment,
                            stride);
    }
    __syncthreads();
    constexpr int vectors = Tile.width() / vector_width;
    for (int index = threadIdx.x; index < Tile.rows() * vectors; index += Tile.row_warps * Tile.slices * warp_size) {
        const int row = index / vectors;
        const int column = index % vectors;
        if (first_query + row < p.queries && column * vector_width < p.head_size)
            store_vector(locate(p.out, sample * p.queries + first_query + row, head + column),
                         *reinterpret_cast<const Vector*>(staged + row * stride + column * vector_width));
    }
}

} // namespace tintype::gpu
