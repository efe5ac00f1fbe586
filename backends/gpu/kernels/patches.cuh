#pragma once

#include "backends/gpu/kernels/stored.cuh"

namespace tintype::gpu {

/// A whole or a Kronecker product: a thread for each value.
TINTYPE_DEVICE void patch_values(const PatchArguments& p) {
    const unsigned index = blockIdx.x * light_threads + threadIdx.x;
    const int row = index / p.cols;
    const int col = index % p.cols;
    if (row >= p.rows)
        return;
    const int line = p.first_row + row;
    const float change = p.b.address ? read_float(p.a, line / p.b.rows, col / p.b.cols) *
                                           read_float(p.b, line % p.b.rows, col % p.b.cols)
                                     : read_float(p.a, row, col);
    global_pointer<float>(p.out)[index] = fmaf(p.scale, change, read_at<float>(p.base, index));
}

/// A block's threads form a square, and each has every 16th row and column of the tile, so that neighbours write
/// adjacent values.
constexpr int patch_lanes = 16;
constexpr int patch_share = patch_side / patch_lanes;
static_assert(patch_lanes * patch_lanes == light_threads && patch_share == 4);

struct PatchSums {
    float at[patch_share][patch_share];
};

TINTYPE_DEVICE float read_or_zero(const FloatMatrix& matrix, int row, int col) {
    return row < matrix.rows && col < matrix.cols ? read_float(matrix, row, col) : 0;
}

/// This thread's share of a b, from that row and column on.
TINTYPE_DEVICE PatchSums multiply_factors(const FloatMatrix& a, const FloatMatrix& b, int row, int col) {
    __shared__ float4 lefts[patch_lanes][patch_lanes + 1]; // By depth, padded so that writes spread over the banks.
    __shared__ float4 rights[patch_lanes][patch_lanes];
    const int x = threadIdx.x % patch_lanes;
    const int y = threadIdx.x / patch_lanes;
    PatchSums sums{};
    for (int depth = 0; depth < a.cols; depth += patch_lanes) {
        float left[patch_share], right[patch_share];
#pragma unroll
        for (int i = 0; i < patch_share; ++i) {
            left[i] = read_or_zero(a, row + i * patch_lanes, depth + x);
            right[i] = read_or_zero(b, depth + y, col + i * patch_lanes);
        }
        __syncthreads();
        lefts[x][y] = {left[0], left[1], left[2], left[3]};
        rights[y][x] = {right[0], right[1], right[2], right[3]};
        __syncthreads();
#pragma unroll
        for (int k = 0; k < patch_lanes; ++k) {
            const float4 l = lefts[k][y];
            const float4 r = rights[k][x];
            const float ls[]{l.x, l.y, l.z, l.w};
            const float rs[]{r.x, r.y, r.z, r.w};
#pragma unroll
            for (int i = 0; i < patch_share * patch_share; ++i)
                sums.at[i / 4][i % 4] = fmaf(ls[i / 4], rs[i % 4], sums.at[i / 4][i % 4]);
        }
    }
    return sums;
}

/// A low-rank product, or two of them multiplied element by element.
TINTYPE_DEVICE void patch_tiles(const PatchArguments& p) {
    const int tiles_across = (p.cols + patch_side - 1) / patch_side;
    const int top = blockIdx.x / tiles_across * patch_side + threadIdx.x / patch_lanes;
    const int left = blockIdx.x % tiles_across * patch_side + threadIdx.x % patch_lanes;
    PatchSums change = multiply_factors(p.a, p.b, top, left);
    if (p.c.address) {
        const PatchSums other = multiply_factors(p.c, p.d, top, left);
#pragma unroll
        for (int i = 0; i < patch_share * patch_share; ++i)
            change.at[i / 4][i % 4] *= other.at[i / 4][i % 4];
    }
    // All reads come before any write, which might alias them for all that the compiler knows.
#pragma unroll
    for (int i = 0; i < patch_share * patch_share; ++i) {
        const int row = min(top + i / 4 * patch_lanes, p.rows - 1);
        const int col = min(left + i % 4 * patch_lanes, p.cols - 1);
        change.at[i / 4][i % 4] = fmaf(p.scale, change.at[i / 4][i % 4], read_at<float>(p.base, row * p.cols + col));
    }
#pragma unroll
    for (int i = 0; i < patch_share * patch_share; ++i) {
        const int row = top + i / 4 * patch_lanes;
        const int col = left + i % 4 * patch_lanes;
        if (row < p.rows && col < p.cols)
            global_pointer<float>(p.out)[row * p.cols + col] = change.at[i / 4][i % 4];
    }
}

/// A team of threads for each length. Neighbouring threads are in one team if that makes them read adjacent values.
TINTYPE_DEVICE void rescale_part(const RescaleArguments& p) {
    constexpr int members = light_threads / rescaled_together;
    __shared__ float squares[rescaled_together][members + 1];
    const int team = p.step == 1 ? threadIdx.x / members : threadIdx.x % rescaled_together;
    const int member = p.step == 1 ? threadIdx.x % members : threadIdx.x / rescaled_together;
    const int length = blockIdx.x * rescaled_together + team;
    const int runs = length < p.lengths ? p.runs : 0;
    const float* const patched = global_pointer<float>(p.patched);

    float sum = 0;
    for (int run = member; run < runs; run += members)
        for (int at = length * p.stride + run * p.step, end = at + p.run; at < end; ++at)
            sum = fmaf(patched[at], patched[at], sum);
    squares[team][member] = sum;
    __syncthreads();
    if (runs == 0)
        return;
    sum = 0;
    for (int i = 0; i < members; ++i)
        sum += squares[team][i];

    constexpr float least = RescalePart::least_length * RescalePart::least_length;
    const float gain = read_float(p.magnitude, 0, length) * rsqrtf(fmaxf(sum, least));
    for (int run = member; run < runs; run += members) {
        for (int at = length * p.stride + run * p.step, end = at + p.run; at < end; ++at) {
            const float base = read_at<float>(p.base, at);
            global_pointer<float>(p.out)[at] = fmaf(p.strength, fmaf(gain, patched[at], -base), base);
        }
    }
}

} // namespace tintype::gpu
