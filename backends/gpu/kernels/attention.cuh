#pragma once

#include "backends/gpu/kernels/attention_operands.cuh"
#include "backends/gpu/kernels/softmax.cuh"

namespace tintype::gpu {

/// One block's queries on their way past all keys. Scores never leave the chip.
template <AttentionTile Tile>
class QueryTile {
    static constexpr int down = Tile.warp_rows / fragment;
    static constexpr int depth = Tile.slice_width / fragment;
    static constexpr int across = Tile.step_keys() / fragment;
    using SharedTile = PaddedTile<Tile.row_bytes()>;
    using Scores = Accumulator[down][across];

public:
    TINTYPE_DEVICE QueryTile(const AttentionArguments& arguments, int first_query, int head, int sample)
        : p(arguments), first_query_(first_query), head_(head), sample_(sample),
          key_count_(p.key_lengths ? min(p.keys, global_pointer<int>(p.key_lengths)[sample]) : p.keys) {
        if (p.causal)
            key_count_ = min(key_count_, first_query + Tile.rows());
    }

    TINTYPE_DEVICE void attend() {
        HeadLoader<Tile, Tile.rows()> loader;
        loader.start(from_row(Tile.first_query_row()), place_of(p.q, 0, 0), p.q.stride, p.queries - first_query_,
                     p.head_size);
        if constexpr (Tile.keys == prompt_keys)
            attend_at_once(loader);
        else if constexpr (Tile.steps == 1)
            attend_by_tiles(loader);
        else
            attend_by_steps(loader);
        write_results();
    }

private:
    TINTYPE_DEVICE void attend_at_once(HeadLoader<Tile, Tile.rows()>& query_loader) {
        HeadLoader<Tile, Tile.keys> loader;
        start(loader, from_row(0), p.k, 0);
        query_loader.finish();
        loader.finish();
        start(loader, from_row(Tile.keys), p.v, 0);
        hold_queries();
        Scores scores;
        sum_scores(scores, from_row(0), 0);
        hide_unseen(scores, 0);
        softmax_.start(scores);
        loader.finish();
        add_values(scores, from_row(Tile.keys), 0);
        __syncthreads();
    }

    /// Values arrive while scores are computed, and the next keys while values are summed.
    TINTYPE_DEVICE void attend_by_tiles(HeadLoader<Tile, Tile.rows()>& query_loader) {
        const SharedTile keys = from_row(0), values = from_row(Tile.keys);
        HeadLoader<Tile, Tile.keys> loader;
        start(loader, keys, p.k, 0);
        query_loader.finish();
        hold_queries();
#pragma unroll 1
        for (int first_key = 0; first_key < key_count_; first_key += Tile.keys) {
            loader.finish();
            start(loader, values, p.v, first_key);
            Scores scores;
            sum_scores(scores, keys, 0);

            // Each lane's partial scores lie where the same lane of the other slices will look for them.
            constexpr int lane_scores = down * across * Accumulator::size;
            float* const exchange = reinterpret_cast<float*>(shared_memory() + Tile.operand_bytes()) + lane() +
                                    (warp() - slice_) * lane_scores * warp_size;
            if constexpr (Tile.slices > 1)
                for_each_score(scores, [&](float score, int n, int, int) {
                    exchange[(slice_ * lane_scores + n) * warp_size] = score;
                });
            loader.finish();
            start(loader, keys, p.k, first_key + Tile.keys);
            if constexpr (Tile.slices > 1) {
                for_each_score(scores, [&](float& score, int n, int, int) {
                    score = 0;
#pragma unroll
                    for (int other = 0; other < Tile.slices; ++other)
                        score += exchange[(other * lane_scores + n) * warp_size];
                });
            }
            if (Tile.biased && p.bias)
                add_bias(scores, first_key);
            if (hides_some(first_key))
                hide_unseen(scores, first_key);
            if (in_any_lane(softmax_.must_rise(scores)))
                softmax_.rise(scores, out_);
            add_values(scores, values, 0);
        }
        loader.finish();
    }

    /// The next step's scores are summed while this one's become weights, so that matrix units and exponentials
    /// work together. Keys therefore lie a step ahead of values, and the next tile of both arrives in a second buffer.
    TINTYPE_DEVICE void attend_by_steps(HeadLoader<Tile, Tile.rows()>& query_loader) {
        static_assert(async_copies && Tile.steps % 2 == 0 && Tile.slices == 1 && !Tile.biased);
        constexpr int step_keys = Tile.step_keys();
        HeadLoader<Tile, step_keys> first_loader;
        HeadLoader<Tile, Tile.keys> loader;
        start(first_loader, from_row(2 * Tile.keys), p.k, 0);
        start(loader, from_row(0), p.k, step_keys);
        start(loader, from_row(Tile.keys), p.v, 0);
        query_loader.finish();
        hold_queries();

        Scores scores[2];
        sum_scores(scores[0], from_row(2 * Tile.keys), 0);
        hide_unseen(scores[0], 0);
        softmax_.start(scores[0]);
#pragma unroll 1
        for (int first_key = 0, buffer = 0; first_key < key_count_; first_key += Tile.keys) {
            loader.finish();
            const SharedTile keys = from_row(buffer), values = from_row(buffer + Tile.keys);
            buffer = 2 * Tile.keys - buffer;
#pragma unroll
            for (int step = 0; step < Tile.steps; ++step) {
                if (step == 0)
                    start(loader, from_row(buffer), p.k, first_key + Tile.keys + step_keys);
                if (step == 1)
                    start(loader, from_row(buffer + Tile.keys), p.v, first_key + Tile.keys);
                Scores& next = scores[(step + 1) % 2];
                const int next_key = first_key + (step + 1) * step_keys;
                sum_scores(next, keys, step * step_keys);
                add_values(scores[step % 2], values, step * step_keys);
                if (in_any_lane(softmax_.must_rise(next) | hides_some(next_key))) [[unlikely]] {
                    if (hides_some(next_key))
                        hide_unseen(next, next_key);
                    softmax_.rise(next, out_);
                }
            }
        }
        loader.finish();
    }

    static TINTYPE_DEVICE SharedTile from_row(int row) {
        return {shared_address(shared_memory()) + row * Tile.row_bytes()};
    }

    /// Of one of this tile's vectors, among the queries or the results.
    TINTYPE_DEVICE Vector* place_of(const Rows& rows, int row, int column) const {
        return locate(rows, sample_ * p.queries + first_query_ + row, head_ * p.head_size / vector_width + column);
    }

    template <class Loader>
    TINTYPE_DEVICE void start(Loader& loader, SharedTile to, const Rows& from, int first_key) const {
        loader.start(to, locate(from, sample_ * p.keys + first_key, key_column_), from.stride, key_count_ - first_key,
                     p.head_size);
    }

    TINTYPE_DEVICE void load_queries(int d) {
#pragma unroll
        for (int i = 0; i < down; ++i)
            queries_[i][d].load(from_row(Tile.first_query_row()), warp_row_ + i * fragment, term(d));
    }

    TINTYPE_DEVICE void hold_queries() {
#pragma unroll
        for (int d = 0; d < (Tile.holds_queries() ? depth : 0); ++d)
            load_queries(d);
    }

    TINTYPE_DEVICE int term(int d) const { return slice_ * Tile.slice_width + d * fragment; }

    TINTYPE_DEVICE void sum_scores(Scores& scores, SharedTile keys, int first) {
        for_each_score(scores, [](float& score, int, int, int) { score = 0; });
#pragma unroll
        for (int d = 0; d < depth; ++d) {
            if constexpr (!Tile.holds_queries())
                load_queries(d);
#pragma unroll
            for (int j = 0; j < across; ++j) {
                RightFragment key;
                key.load(keys, first + j * fragment, term(d));
#pragma unroll
                for (int i = 0; i < down; ++i)
                    scores[i][j].add_product(queries_[i][d], key);
            }
        }
    }

    /// With its number in the lane, its query and its key in the step.
    template <class Visit>
    TINTYPE_DEVICE void for_each_score(Scores& scores, Visit&& visit) const {
#pragma unroll
        for (int n = 0; n < down * across * Accumulator::size; ++n) {
            const int i = n / Accumulator::size / across, j = n / Accumulator::size % across, e = n % Accumulator::size;
            visit(scores[i][j].at[e], n, first_query_ + warp_row_ + i * fragment + Accumulator::row(e),
                  j * fragment + Accumulator::column(e));
        }
    }

    TINTYPE_DEVICE void add_bias(Scores& scores, int first_key) const {
        const float* const bias = global_pointer<float>(p.bias) + head_ * (p.queries + p.keys - 1);
        for_each_score(scores, [&, unit = 1 / p.scale](float& score, int, int query, int key) {
            score =
                fmaf(bias[p.queries - 1 - min(query, p.queries - 1) + min(first_key + key, p.keys - 1)], unit, score);
        });
    }

    TINTYPE_DEVICE bool hides_some(int first_key) const {
        return p.causal || first_key + Tile.step_keys() > key_count_;
    }

    TINTYPE_DEVICE void hide_unseen(Scores& scores, int first_key) const {
        const int own = Accumulator::column(0); // Counted from it, a lane's keys are constants and take no registers.
        for_each_score(scores, [&](float& score, int, int query, int key) {
            if (key - own >= (p.causal ? min(key_count_, query + 1) : key_count_) - first_key - own)
                score = -INFINITY;
        });
    }

    TINTYPE_DEVICE void add_values(Scores& scores, SharedTile values, int first) {
        softmax_.weigh(scores);
#pragma unroll
        for (int j = 0; j < across; ++j) {
#pragma unroll
            for (int d = 0; d < depth; ++d) {
                RightFragment value;
                value.load_transposed(values, first + j * fragment, term(d));
#pragma unroll
                for (int i = 0; i < down; ++i)
                    out_[i][d].add_product(scores[i][j].as_left(), value);
            }
        }
    }

    TINTYPE_DEVICE void write_results() {
        constexpr int stride = Tile.row_bytes() / sizeof(Half);
        constexpr int vectors = Tile.width() / vector_width;
        Half* const staged = reinterpret_cast<Half*>(shared_memory());
        softmax_.normalise(out_);
#pragma unroll
        for (int n = 0; n < down * depth; ++n)
            out_[n / depth][n % depth].store(staged + (warp_row_ + n / depth * fragment) * stride + term(n % depth),
                                             stride);
        __syncthreads();
        for (int index = threadIdx.x; index < Tile.rows() * vectors;
             index += Tile.row_warps * Tile.slices * warp_size) {
            const int row = index / vectors;
            const int column = index % vectors;
            if (first_query_ + row < p.queries && column * vector_width < p.head_size)
                store_vector(place_of(p.out, row, column),
                             *reinterpret_cast<const Vector*>(staged + row * stride + column * vector_width));
        }
    }

    const AttentionArguments& p;
    const int first_query_, head_, sample_;
    int key_count_;
    const int key_column_ = head_ / p.group * p.head_size / vector_width;
    const int warp_row_ = warp() / Tile.slices * Tile.warp_rows;
    const int slice_ = warp() % Tile.slices;
    LeftFragment queries_[down][depth];
    Accumulator out_[down][depth] = {};
    OnlineSoftmax<down> softmax_{p.scale * log2_e};
};

/// Tiles of queries are counted through heads and samples. Those after the whole ones go to two blocks each.
template <AttentionTile Tile>
TINTYPE_DEVICE void attention(const AttentionArguments& p) {
    if constexpr (Tile.steps == 1 || async_copies) {
        const int halves = Tile.can_be_halved() ? static_cast<int>(blockIdx.x) - p.whole_tiles : -1;
        const int tile = halves < 0 ? blockIdx.x : p.whole_tiles + halves / 2;
        const int tiles_in_head = (p.queries + Tile.rows() - 1) / Tile.rows();
        const int first_query = tile % tiles_in_head * Tile.rows(), head = tile / tiles_in_head;
        if (halves < 0)
            QueryTile<Tile>(p, first_query, head % p.heads, head / p.heads).attend();
        else if constexpr (Tile.can_be_halved())
            QueryTile<Tile.halved()>(p, first_query + halves % 2 * Tile.rows() / 2, head % p.heads, head / p.heads)
                .attend();
    }
}

} // namespace tintype::gpu
