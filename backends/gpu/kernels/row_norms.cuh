#pragma once

#include "backends/gpu/kernels/vector.cuh"

// The norms of rows, and of heads before they are turned.

namespace tintype::gpu {

/// Over a block of `long_row_threads`, from each warp's own sums.
TINTYPE_DEVICE float2 sum_of_warps(float2 own) {
    __shared__ float2 parts[long_row_threads / warp_size];
    if (lane() == 0)
        parts[warp()] = own;
    __syncthreads();
    float2 total = {0, 0};
#pragma unroll
    for (const float2& part : parts)
        total = {total.x + part.x, total.y + part.y};
    return total;
}

/// A warp takes short rows, and a block a long one. A row's first vectors, which in most models are all, are asked for
/// at once and stay in registers. Sums are taken about its first value, so a large mean cancels nothing.
template <bool Long>
TINTYPE_DEVICE void row_norm(const RowNormArguments& p) {
    constexpr int threads = Long ? long_row_threads : warp_size;
    constexpr int kept = Long ? long_row_share : short_row_share;
    constexpr int together = Long ? 1 : short_rows_together;
    const int first_row = together * (Long ? blockIdx.x : blockIdx.x * (light_threads / warp_size) + warp());
    const int first_column = threadIdx.x % threads;
    const int vectors = p.channels / vector_width;
    if (first_row >= p.rows)
        return;

    struct Operands {
        Vector weight, bias, x[together];
    };
    const auto fetch = [&](int column) {
        const std::uint32_t ones = pack_pair(1, 1);
        Operands operands{p.weight.address ? load_vector(locate(p.weight, 0, column))
                                           : Vector{{ones, ones, ones, ones}},
                          p.bias.address ? load_vector(locate(p.bias, 0, column)) : Vector{},
                          {}};
#pragma unroll
        for (int r = 0; r < together; ++r)
            operands.x[r] = load_vector(locate(p.x, min(first_row + r, p.rows - 1), column));
        return operands;
    };
    Operands first[kept] = {};
#pragma unroll
    for (int i = 0; i < kept; ++i)
        if (i * threads + first_column < vectors)
            first[i] = fetch(i * threads + first_column);
    const auto for_each_vector = [&](auto&& visit) {
#pragma unroll
        for (int i = 0; i < kept; ++i)
            if (i * threads + first_column < vectors)
                visit(i * threads + first_column, first[i]);
#pragma unroll 1
        for (int column = kept * threads + first_column; Long && column < vectors; column += threads)
            visit(column, fetch(column));
    };

    float means[together], scales[together];
#pragma unroll
    for (int r = 0; r < together; ++r) {
        const float pivot = p.centred ? load(p.x, min(first_row + r, p.rows - 1), 0).at[0] : 0;
        float2 moments = {0, 0};
        for_each_vector([&](int, const Operands& operands) {
#pragma unroll
            for (const float x : unpack(operands.x[r]).at)
                moments = {moments.x + (x - pivot), fmaf(x - pivot, x - pivot, moments.y)};
        });
        moments = {warp_sum(moments.x), warp_sum(moments.y)};
        if constexpr (Long)
            moments = sum_of_warps(moments);
        const float share = 1.0F / p.channels, offset = p.centred ? moments.x * share : 0;
        const float variance = moments.y * share - offset * offset;
        means[r] = pivot + offset;
        scales[r] = rsqrtf((variance < 0 ? 0 : variance) + p.epsilon);
    }

    for_each_vector([&](int column, const Operands& operands) {
        Values weight = unpack(operands.weight), bias = unpack(operands.bias);
        if (p.factors.address) {
            const Values factors = load(p.factors, 0, column);
            weight *= factors;
            bias *= factors;
        }
#pragma unroll
        for (int r = 0; r < together; ++r) {
            if (first_row + r >= p.rows)
                continue;
            Values values = unpack(operands.x[r]);
#pragma unroll
            for (int i = 0; i < vector_width; ++i)
                values.at[i] = fmaf((values.at[i] - means[r]) * scales[r], weight.at[i], bias.at[i]);
            if (p.addend.address)
                values += load(p.addend, first_row + r, column);
            store(p.out, first_row + r, column, values);
        }
    });
}

TINTYPE_DEVICE void turn(float& a, float& b, const Values& turns, int pair) {
    const float cosine = turns.at[2 * pair], sine = turns.at[2 * pair + 1];
    const float turned = a * cosine - b * sine;
    b = a * sine + b * cosine;
    a = turned;
}

/// A team of threads takes a head. Each has a vector of its first half and the same one of its second, and so both
/// values of every pair, however they are paired.
TINTYPE_DEVICE void rope(const RopeArguments& p) {
    const unsigned index = blockIdx.x * light_threads + threadIdx.x;
    const int row = index / (p.team * p.heads);
    const int vectors = p.head_size / vector_width;
    const int head = index % (p.team * p.heads) / p.team * vectors;
    const int member = index & (p.team - 1);
    const int columns[2] = {member, member + (vectors + 1) / 2};
    const bool present[2] = {row < p.rows && 2 * member < vectors, row < p.rows && columns[1] < vectors};
    const float* const all_turns =
        global_pointer<float>(p.turns.address) + std::int64_t{row % p.tokens} * p.turns.stride * vector_width;

    Vector x[2] = {}, weight[2] = {};
    Values turns[2] = {};
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        if (present[i]) {
            x[i] = load_vector(locate(p.x, row, head + columns[i]));
            weight[i] = load_vector(locate(p.weight, 0, columns[i]));
            turns[i] = load(all_turns + (p.by_halves ? 2 * member + i : columns[i]) * vector_width);
        }
    }

    Values values[2] = {unpack(x[0]), unpack(x[1])};
    float squares = 0;
#pragma unroll
    for (int i = 0; i < vector_width; ++i)
        squares += values[0].at[i] * values[0].at[i] + values[1].at[i] * values[1].at[i];
    for (int distance = 1; distance < p.team; distance *= 2)
        squares += shuffle_xor(squares, distance);
    const float scale = rsqrtf(squares / p.head_size + p.epsilon);
#pragma unroll
    for (int i = 0; i < 2; ++i) {
#pragma unroll
        for (float& value : values[i].at)
            value *= scale;
        values[i] *= unpack(weight[i]);
    }

    if (p.by_halves) {
#pragma unroll
        for (int i = 0; i < vector_width; ++i)
            turn(values[0].at[i], values[1].at[i], turns[i / 4], i % 4);
    } else {
#pragma unroll
        for (int i = 0; i < vector_width; ++i)
            turn(values[i / 4].at[i % 4 * 2], values[i / 4].at[i % 4 * 2 + 1], turns[i / 4], i % 4);
    }
#pragma unroll
    for (int i = 0; i < 2; ++i)
        if (present[i])
            store(p.out, row, head + columns[i], values[i]);
}

} // namespace tintype::gpu
