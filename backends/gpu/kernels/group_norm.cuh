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

    /// Of each of the thread's channels.
    template <class Visit>
    TINTYPE_DEVICE void each_group(int group_size, Visit&& visit) const {
        int group = column * vector_width / group_size, within = column * vector_width % group_size;
#pragma unroll
        for (int i = 0; i < vector_width; ++i) {
            visit(i, group);
            within = within + 1 == group_size ? 0 : within + 1;
            group += within == 0 ? 1 : 0;
        }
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
    __shared__ float2 moments[vector_width][group_threads + 1];
    __shared__ bool is_last;
    const GroupWalk walk(p);
    const int group_size = p.channels / p.groups;
    const int vectors = p.channels / vector_width;

    Values pivots, sums = {}, squares = {};
    walk.each_group(group_size, [&](int i, int group) { pivots.at[i] = -group_pivot(p, blockIdx.y, group); });
    walk.each_row(p.x, [&](int, Values x) {
        sums += x += pivots;
        squares += x *= x;
    });
#pragma unroll
    for (int i = 0; i < vector_width; ++i)
        moments[i][threadIdx.x] = {sums.at[i], squares.at[i]};
    __syncthreads();

    const int member = threadIdx.x % team;
    const auto sum_of_team = [](float2 total) {
#pragma unroll
        for (int distance = team / 2; distance > 0; distance /= 2)
            total = {total.x + shuffle_xor(total.x, distance), total.y + shuffle_xor(total.y, distance)};
        return total;
    };
    float2* const partial = global_pointer<float2>(p.partial_sums);
    // A team shares out a group's channels, or the pixels of a small group.
    const int sharing = group_size >= team ? team : group_size >= 4 ? 4 : 1;
    for (int first = 0; first < p.groups; first += group_threads / team) {
        const int group = first + threadIdx.x / team;
        float2 total = {0, 0};
        for (int i = member & (sharing - 1); i < (group < p.groups ? group_size : 0); i += sharing) {
            const unsigned channel = group * group_size + i;
#pragma unroll 4
            for (int pixel = member / sharing; pixel < walk.lanes; pixel += team / sharing) {
                const float2 part = moments[channel % vector_width][pixel * vectors + channel / vector_width];
                total = {total.x + part.x, total.y + part.y};
            }
        }
        total = sum_of_team(total);
        if (group < p.groups && member == 0)
            partial[(blockIdx.y * p.groups + group) * gridDim.x + blockIdx.x] = total;
    }

    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicInc(&finished_blocks, gridDim.x * gridDim.y - 1) == gridDim.x * gridDim.y - 1;
    __syncthreads();
    if (!is_last)
        return;
    __threadfence();
    const int groups = gridDim.y * p.groups, blocks = gridDim.x;
    for (int first = 0; first < groups; first += group_threads / team) {
        constexpr int ahead = 18; // With a trip to memory for every few, this would take longer than all the rest.
        const int group = min(first + threadIdx.x / team, groups - 1);
        const float pivot = group_pivot(p, group / p.groups, group % p.groups);
        float2 total = {0, 0};
        for (int block = member; block < blocks; block += ahead * team) {
            float2 parts[ahead] = {};
#pragma unroll
            for (int i = 0; i < ahead; ++i)
                if (block + i * team < blocks)
                    parts[i] = load_fresh(&partial[group * blocks + block + i * team]);
#pragma unroll
            for (const float2& part : parts)
                total = {total.x + part.x, total.y + part.y};
        }
        total = sum_of_team(total);
        const float count = static_cast<float>(p.pixels) * group_size;
        const float mean = total.x / count;
        const float variance = total.y / count - mean * mean;
        if (member == 0)
            global_pointer<float2>(p.statistics)[group] = {mean + pivot, variance < 0 ? 0 : variance};
    }
}

TINTYPE_DEVICE void group_norm(const GroupArguments& p) {
    const GroupWalk walk(p);
    Values scale = load(p.weight, 0, walk.column);
    Values shift = load(p.bias, 0, walk.column);
    walk.each_group(p.channels / p.groups, [&](int i, int group) {
        const float2 statistics = global_pointer<float2>(p.statistics)[blockIdx.y * p.groups + group];
        scale.at[i] *= rsqrtf(statistics.y + p.epsilon);
        shift.at[i] -= statistics.x * scale.at[i];
    });
    walk.each_row(p.x, [&](int row, Values x) {
        (x *= scale) += shift;
        activate(x, p.curve);
        store(p.out, row, walk.column, x);
    });
}

} // namespace tintype::gpu
