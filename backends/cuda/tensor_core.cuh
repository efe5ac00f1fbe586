#pragma once

#include "backends/cuda/half.cuh"

// A warp's 16x16x16 matrix product, on mma.sync. Only this file knows which lane holds which element.
//
// Fragments load from a tile in shared memory whose at(block_row, row, vector) gives a vector's address.

#ifdef TINTYPE_WIDE_KERNELS
#define TINTYPE_MMA_OPERANDS "bf16.bf16"
#else
#define TINTYPE_MMA_OPERANDS "f16.f16"
#endif

namespace tintype::gpu {

struct Fragment {
    std::uint32_t pairs[4];

protected:
    /// Four 8x8 matrices; lanes 8i to 8i + 7 give the rows of the i-th.
    TINTYPE_DEVICE void load_matrices(SharedAddress row) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                     : "r"(row));
    }
};

/// From [rows][depth].
struct LeftFragment : Fragment {
    template <class Tile>
    TINTYPE_DEVICE void load(const Tile& tile, int row, int depth) {
        load_matrices(tile.at(row, lane() % 16, depth / 8 + lane() / 16));
    }
};

struct RightFragment : Fragment {
    /// From [columns][depth].
    template <class Tile>
    TINTYPE_DEVICE void load(const Tile& tile, int column, int depth) {
        load_matrices(tile.at(column, lane() / 16 * 8 + lane() % 8, depth / 8 + lane() / 8 % 2));
    }

    /// From [depth][columns].
    template <class Tile>
    TINTYPE_DEVICE void load_transposed(const Tile& tile, int depth, int column) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                     : "r"(tile.at(depth, lane() % 16, column / 8 + lane() / 16)));
    }
};

struct Accumulator {
    static constexpr int size = 8; ///< Elements in one lane,
    static constexpr int rows = 2; ///< which come from this many rows.

    float at[size];

    static constexpr TINTYPE_DEVICE int row_index(int i) { return i / 2 % 2; }
    static TINTYPE_DEVICE int row(int i) { return lane() / 4 + 8 * row_index(i); }
    static TINTYPE_DEVICE int column(int i) { return lane() % 4 * 2 + i % 2 + i / 4 * 8; }

    /// A gated product's columns alternate between so many values and their gates, so that the first half of a lane's
    /// elements are values and the second their gates.
    static constexpr int gate_run = 8;
    static TINTYPE_DEVICE int gated_output(int column) { return column / 16 * 8 + column % 8; }

    /// Across the lanes that share a row.
    static TINTYPE_DEVICE float row_max(float value) {
        value = fmaxf(value, shuffle_xor(value, 1));
        return fmaxf(value, shuffle_xor(value, 2));
    }
    static TINTYPE_DEVICE float row_sum(float value) {
        value += shuffle_xor(value, 1);
        return value + shuffle_xor(value, 2);
    }

#if defined(TINTYPE_WIDE_KERNELS) && __CUDA_ARCH__ < 800
    /// These matrix units have no bf16. Four lanes hold the 16 terms of a row or column, and lend them in turn.
    TINTYPE_DEVICE void add_product(const LeftFragment& a, const RightFragment& b) {
#pragma unroll 1
        for (int lender = 0; lender < 4; ++lender) {
#pragma unroll
            for (int k = 0; k < 2; ++k) {
                const auto borrow = [&](std::uint32_t pair, int line) {
                    float2 terms;
                    unpack_pair(__shfl_sync(~0U, pair, line % 8 * 4 + lender), terms.x, terms.y);
                    return terms;
                };
                const float2 left[rows] = {borrow(a.pairs[2 * k], row(0)), borrow(a.pairs[2 * k + 1], row(0))};
#pragma unroll
                for (int j = 0; j < size / rows; ++j) {
                    const int i = j / 2 * 4 + j % 2; // The upper of this lane's two elements in a column.
                    const float2 right = borrow(b.pairs[j / 2 * 2 + k], column(i));
#pragma unroll
                    for (int r = 0; r < rows; ++r)
                        at[i + 2 * r] = fmaf(left[r].y, right.y, fmaf(left[r].x, right.x, at[i + 2 * r]));
                }
            }
        }
    }
#else
    TINTYPE_DEVICE void add_product(const LeftFragment& a, const RightFragment& b) {
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            float* sums = at + 4 * half;
#if __CUDA_ARCH__ >= 800
            asm("mma.sync.aligned.m16n8k16.row.col.f32." TINTYPE_MMA_OPERANDS ".f32 {%0, %1, %2, %3}, "
                "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "r"(b.pairs[2 * half]),
                  "r"(b.pairs[2 * half + 1]));
#else
#pragma unroll
            for (int k = 0; k < 2; ++k)
                asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, "
                    "%3};"
                    : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                    : "r"(a.pairs[2 * k]), "r"(a.pairs[2 * k + 1]), "r"(b.pairs[2 * half + k]));
#endif
        }
    }
#endif

    TINTYPE_DEVICE LeftFragment as_left() const {
        return {{{pack_pair(at[0], at[1]), pack_pair(at[2], at[3]), pack_pair(at[4], at[5]), pack_pair(at[6], at[7])}}};
    }

    TINTYPE_DEVICE void store(float* tile, int stride) const {
#pragma unroll
        for (int i = 0; i < size; i += 2)
            *reinterpret_cast<float2*>(tile + row(i) * stride + column(i)) = {at[i], at[i + 1]};
    }

    template <bool Gated = false>
    TINTYPE_DEVICE void store(Half* tile, int stride) const {
#pragma unroll
        for (int i = 0; i < size >> Gated; i += 2)
            *reinterpret_cast<std::uint32_t*>(tile + row(i) * stride + column(i)) = pack_pair(at[i], at[i + 1]);
    }
};

} // namespace tintype::gpu
