#pragma once

#include "backends/cuda/eight_bit/arguments.h"
#include "backends/cuda/half.cuh"
#include "backends/gpu/kernels/vector.cuh"

namespace tintype::eight_bit {

struct Pairs {
    __half2 at[gpu::vector_width / 2];
};

/// A few channels of a transformer are hundreds of times the rest, and would take a row's whole scale. Hadamard's
/// rotation spreads them over a run, and scrambled signs keep it from gathering a row's mean in one place. Both
/// operands get both, so their product stays the same.
TINTYPE_DEVICE void rotate(Pairs& pairs) {
    constexpr int count = gpu::vector_width / 2;
    constexpr std::uint32_t sixteenths = 0x2c002c00, signs = 0x80008000;
    const std::uint32_t scrambled = (gpu::lane() + 1) * (gpu::lane() + 7) * 0x9e3779b1U;
#pragma unroll
    for (int i = 0; i < count; ++i) {
        const std::uint32_t factors = sixteenths | (scrambled << i & signs);
        const __half2 pair = __hmul2(pairs.at[i], reinterpret_cast<const __half2&>(factors));
        pairs.at[i] = __hfma2(__high2half2(pair), __floats2half2_rn(1, -1), __low2half2(pair));
    }
#pragma unroll
    for (int distance = 1; distance < count; distance *= 2) {
        const Pairs before = pairs;
#pragma unroll
        for (int i = 0; i < count; ++i)
            pairs.at[i] = __hadd2(before.at[i ^ distance], i & distance ? __hneg2(before.at[i]) : before.at[i]);
    }
#pragma unroll
    for (int distance = 1; distance < gpu::warp_size; distance *= 2)
#pragma unroll
        for (__half2& pair : pairs.at)
            pair =
                __hfma2(__float2half2_rn(gpu::lane() & distance ? -1 : 1), pair, __shfl_xor_sync(~0U, pair, distance));
}

/// Beside 1.5 * 2^23, a float's last place is 1, and its low byte the nearest whole number.
TINTYPE_DEVICE std::uint32_t four_bytes(const float* values, float factor) {
    const auto rounded = [&](int i) { return __float_as_uint(fmaf(values[i], factor, 0x1.8p23F)); };
    return __byte_perm(__byte_perm(rounded(0), rounded(1), 0x40), __byte_perm(rounded(2), rounded(3), 0x40), 0x5410);
}

/// A block takes a row, and keeps it in registers until its peak is known.
TINTYPE_DEVICE void round_row(const RoundingArguments& p) {
    __shared__ unsigned peaks[rounding_warps];
    const int row = blockIdx.x, vectors = p.inputs / gpu::vector_width;
    const gpu::Vector* const from =
        row < p.x_rows ? gpu::locate(p.x, row, 0) : gpu::locate(p.weight, row - p.x_rows, 0);
    const auto for_each_run = [&](auto&& visit) {
#pragma unroll
        for (int run = 0; run < runs_per_warp; ++run)
            if (const int column = run * blockDim.x + threadIdx.x; column < vectors)
                visit(run, column);
    };

    gpu::Vector runs[runs_per_warp];
    unsigned peak = 0; // As bits, among which a NaN is the highest. It then spoils the scale, as it should.
    for_each_run([&](int run, int column) { runs[run] = gpu::load_vector(from + column); });
    for_each_run([&](int run, int) {
        rotate(reinterpret_cast<Pairs&>(runs[run]));
#pragma unroll
        for (const std::uint32_t pair : runs[run].pairs)
            peak = max(peak, max(pair & 0x7fffU, pair >> 16 & 0x7fffU));
    });
#pragma unroll
    for (int distance = 1; distance < gpu::warp_size; distance *= 2)
        peak = max(peak, __shfl_xor_sync(~0U, peak, distance));
    peaks[gpu::warp()] = peak;
    __syncthreads();
    for (int warp = 0; warp < blockDim.x / gpu::warp_size; ++warp)
        peak = max(peak, peaks[warp]);

    const float scale = gpu::f16_to_float(peak) / 127, factor = peak == 0 ? 0 : 1 / scale;
    if (threadIdx.x == 0)
        gpu::global_pointer<float>(p.scales)[row] = scale;
    for_each_run([&](int run, int column) {
        const gpu::Values values = gpu::unpack(runs[run]);
        gpu::global_pointer<uint2>(p.bytes)[std::int64_t{row} * vectors + column] = {four_bytes(values.at, factor),
                                                                                     four_bytes(values.at + 4, factor)};
    });
}

} // namespace tintype::eight_bit
