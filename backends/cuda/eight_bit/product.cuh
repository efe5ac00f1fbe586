#pragma once

#include "backends/cuda/eight_bit/arguments.h"
#include "backends/cuda/tensor_core.cuh"
#include "backends/gpu/kernels/product.cuh"

namespace tintype::eight_bit {

/// Laid out as an Accumulator. A fragment of 16 values holds 32 bytes, just as these instructions want them.
struct IntegerSums {
    int at[gpu::Accumulator::size];

    TINTYPE_DEVICE void add_product(const gpu::LeftFragment& a, const gpu::RightFragment& b) {
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            int* sums = at + 4 * half;
#if __CUDA_ARCH__ >= 800
            asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
                "{%0, %1, %2, %3};"
                : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
                : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "r"(b.pairs[2 * half]),
                  "r"(b.pairs[2 * half + 1]));
#else
#pragma unroll
            for (int i = 0; i < 4; ++i)
                asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                    : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])
                    : "r"(a.pairs[i]), "r"(b.pairs[2 * half + i / 2]));
#endif
        }
    }
};

template <gpu::ProductTile Tile>
TINTYPE_DEVICE void product(const ProductArguments& arguments) {
    using gpu::Accumulator, gpu::fragment;
    const gpu::ProductArguments& p = arguments.p;
    const gpu::TilePlace<Tile> place(p);
    IntegerSums whole[place.down][place.across] = {};
    gpu::sum_tile(p, place, whole);

    const float* const scales = gpu::global_pointer<float>(arguments.scales);
    Accumulator sums[place.down][place.across];
#pragma unroll
    for (int j = 0; j < place.across; ++j) {
#pragma unroll
        for (int e = 0; e < Accumulator::size; ++e) {
            const int first = place.first_col + place.warp_col + j * fragment, within = Accumulator::column(e);
            const int output =
                min(p.gated ? first / 2 + Accumulator::gated_output(within) : first + within, p.outputs - 1);
            const float column_scale =
                __ldg(scales + p.rows + output + (p.gated ? within / Accumulator::gate_run * p.outputs : 0));
#pragma unroll
            for (int i = 0; i < place.down; ++i) {
                const int row = min(place.first_row + place.warp_row + i * fragment + Accumulator::row(e), p.rows - 1);
                sums[i][j].at[e] = whole[i][j].at[e] * column_scale * __ldg(scales + row);
            }
        }
    }
    if (p.gated)
        gpu::end_plainly<Tile, true>(p, place, sums);
    else
        gpu::write_sums<Tile, gpu::Ending::full>(p, place, sums);
}

} // namespace tintype::eight_bit
