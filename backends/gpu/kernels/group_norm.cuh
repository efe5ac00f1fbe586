#pragma once

#include "backends/gpu/kernels/vector.cuh"

// Sums and sums of squares are taken about one of the values summed, so a large mean cancels nothing.

namespace tintype::gpu {

/// A thread keeps to one vector of channels and walks down the block's pixels, so that its groups never change.
/// The grid is [runs of pixels, samples].
struct GroupWalk {
    int column;
    int lanes; ///< How many pixels the block takes at a time.
    int first_row, end_row;

    explicit TINTYPE_DEVICE GroupWalk(const GroupArguments& p) {
        const int vectors = p.channels / vector_width;
        const int first_pixel = blockIdx.x * p.pixels_per_block;
        column = threadIdx.x % vectors;
        lanes = group_threads / vectors;
        first_row = blockIdx.y * p.pixels + first_pixel + threadIdx.x / vectors;
        end_row = static_cast<int>(threadIdx.x) < lanes * vectors
                      ? blockIdx.y * p.pixels + min(p.pixels, first_pixel + p.pixels_per_block)
                      : 0;
    }

    /// Four loads are in flight before the first is used.
    template <class Visit>
    TINTYPE_DEVICE void each_row(const Rows& x, Visit&& visit) const {
        constexpr int ahead = 4;
        for (int row = first_row; row < end_row; row += ahead * lanes) {
            Vector vectors[ahead] = {};
#pragma unroll
            for (int i = 0; i < ahead; ++i)
                if (row + i * lanes < end_row)
                    vectors[i] = load_vector(locate(x, row + i * lanes, column));
#pragma unroll
            for (int i = 0; i < ahead; ++i)
                if (row + i * lanes < end_row)
                    visit(row + i * lanes, unpack(vectors[i]));
        }
    }
};

TINTYPE_DEVICE float group_pivot(const GroupArguments& p, int sample, int group) {
    return to_float(reinterpret_cast<const Half*>(locate(p.x, sample * p.pixels, 0))[group * (p.channels / p.groups)]);
}

/// How many blocks of the running group_statistics are done. It wraps to 0 at the last of them.
__device__ unsigned finished_blocks;

/// Every block leaves its sums in memory; whichever ends last adds them up, in an order that is always the same.
TINTYPE_DEVICE void group_statistics(const GroupArguments& p) {
    constexpr int team = 8; // Threads that add up one group.
    __shared__ float2 moments[vector_width][group_threads];
    __shared__ bool is_last;
    const GroupWalk walk(p);
    const int group_size = p.channels / p.groups;
    const int vectors = p.channels / vector_width;

    Values pivots, sums = {}, squares = {};
#pragma unroll
    for (int i = 0; i < vector_width; ++i)
        pivots.at[i] = -group_pivot(p, blockIdx.y, (walk.column * vector_width + i) / group_size);
    walk.each_row(p.x, [&](int, Values x) {
        sums += x += pivots;
        squares += x *= x;
    });
#pragma unroll
    for (int i = 0; i < vector_width; ++i)
        moments[i][threadIdx.x] = {sums.at[i], squares.at[i]};
    __syncthreads();

    // Each team sums term(0 .. count) for its groups and hands the result to `write`.
    const auto reduce = [&](int groups, int count, auto&& term, auto&& write) {
        for (int first = 0; first < groups; first += group_threads / team) {
            const int group = first + threadIdx.x / team;
            float2 total = {0, 0};
#pragma unroll 4
            for (int i = threadIdx.x % team; i < (group < groups ? count : 0); i += team) {
                const float2 part = term(group, i);
                total = {total.x + part.x, total.y + part.y};
            }
#pragma unroll
            for (int distance = team / 2; distance > 0; distance /= 2)
                total = {total.x + shuffle_xor(total.x, distance), total.y + shuffle_xor(total.y, distance)};
            if (group < groups && threadIdx.x % team == 0)
                write(group, total);
        }
    };
    float2* const partial = global_pointer<float2>(p.partial_sums);
    reduce(
        p.groups, group_size * walk.lanes,
        [&](int group, int i) {
            const int channel = group * group_size + i % group_size;
            return moments[channel % vector_width][i / group_size * vectors + channel / vector_width];
        },
        [&](int group, float2 total) { partial[(blockIdx.y * p.groups + group) * gridDim.x + blockIdx.x] = total; });

    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicInc(&finished_blocks, gridDim.x * gridDim.y - 1) == gridDim.x * gridDim.y - 1;
    __syncthreads();
    if (!is_last)
        return;
    __threadfence();
    reduce(
        gridDim.y * p.groups, gridDim.x, [&](int group, int i) { return load_fresh(&partial[group * gridDim.x + i]); },
        [&](int group, float2 total) {
            const float count = static_cast<float>(p.pixels) * group_size;
            const float mean = total.x / count;
            const float variance = total.y / count - mean * mean;
            global_pointer<float2>(p.statistics)[group] = {mean + group_pivot(p, group / p.groups, group % p.groups),
                                                           variance < 0 ? 0 : variance};
        });
}

TINTYPE_DEVICE void group_norm(const GroupArguments& p) {
    const GroupWalk walk(p);
    Values scale = load(p.weight, 0, walk.column);
    Values shift = load(p.bias, 0, walk.column);
#pragma unroll
    for (int i = 0; i < vector_width; ++i) {
        const int group = (walk.column * vector_width + i) / (p.channels / p.groups);
        const float2 statistics = global_pointer<float2>(p.statistics)[blockIdx.y * p.groups + group];
        scale.at[i] *= rsqrtf(statistics.y + p.epsilon);
        shift.at[i] -= statistics.x * scale.at[i];
    }
    walk.each_row(p.x, [&](int row, Values x) {
        (x *= scale) += shift;
        activate(x, p.curve);
        store(p.out, row, walk.column, x);
    });
}

} // namespace tintype::gpu
