#pragma once

#include "backends/gpu/kernels/tiles.h"
#include "backends/gpu/kernels/vector.cuh"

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

} // namespace tintype::gpu
