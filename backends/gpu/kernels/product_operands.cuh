#pragma once

#include "backends/gpu/kernels/tiles.h"
#include "backends/gpu/kernels/vector.cuh"

// Brings a product's operands into shared memory, tile by tile. A convolution's input is gathered as it is copied, so
// no im2col matrix ever exists.

namespace tintype::gpu {

/// Rows of `Depth` values whose vectors are permuted so that neither copies nor fragment loads meet in a bank.
template <int Depth>
struct SwizzledTile {
    static constexpr int vectors = Depth / vector_width;
    SharedAddress base;

    /// `block_row` is a multiple of 16; given apart, it folds into the instruction's constant offset.
    TINTYPE_DEVICE SharedAddress at(int block_row, int row, int column) const {
        const int swizzle = row / (8 / vectors) % vectors;
        return opaque(base + opaque((row * vectors + (column ^ swizzle)) * vector_bytes)) +
               block_row * vectors * vector_bytes;
    }
};

constexpr int no_source = -1;

/// For each tap and row of the block, where in x it reads (in vectors), or no_source in the padding.
template <ProductTile Tile>
TINTYPE_DEVICE void list_sources(const ProductArguments& p, int first_row, int* sources) {
    const int height = p.upsample ? p.out_height : p.height;
    const int width = p.upsample ? p.out_width : p.width;
    const bool folded = p.taps == folded_taps;
    for (int i = threadIdx.x; i < Tile.rows; i += Tile.row_warps * Tile.col_warps * warp_size) {
        const int row = first_row + i;
        const int line = row / p.out_width;
        const int sample = line / p.out_height;
        const int top = line % p.out_height * p.stride - p.pad + blockIdx.z / 2;
        const int left = row % p.out_width * p.stride - p.pad + blockIdx.z % 2;
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
            const int y = top + (folded ? tap / 2 : tap / 3);
            const int x = left + (folded ? tap % 2 : tap % 3);
            const bool inside = row < p.rows && y >= 0 && y < height && x >= 0 && x < width;
            const int pixel = (sample * p.height + (y >> p.upsample)) * p.width + (x >> p.upsample);
            sources[tap * Tile.rows + i] = inside ? pixel * p.x.stride : no_source;
        }
    }
    __syncthreads();
}

/// One thread's share of the copies: the same vector of every `rows_per_pass`th row of both operands.
/// It walks the sum tap by tap, and within a tap along the inputs.
template <ProductTile Tile>
class OperandLoader {
    static constexpr int vectors = Tile.depth / vector_width;
    static constexpr int rows_per_pass = Tile.row_warps * Tile.col_warps * warp_size / vectors;
    static constexpr int x_passes = Tile.rows / rows_per_pass;
    static constexpr int weight_passes = Tile.cols / rows_per_pass;
    static_assert(rows_per_pass % 16 == 0 && Tile.rows % rows_per_pass == 0 && Tile.cols % rows_per_pass == 0);

public:
    static constexpr int passes = x_passes + weight_passes;

    TINTYPE_DEVICE OperandLoader(const ProductArguments& p, int first_row, int first_col, int* sources)
        : p_(p), sources_(sources), row_(threadIdx.x / vectors), column_(threadIdx.x % vectors) {
        const int chunks_per_tap = (p.inputs + split_depth - 1) / split_depth;
        const int first_chunk = p.taps * chunks_per_tap * blockIdx.y / p.splits;
        const int end_chunk = p.taps * chunks_per_tap * (blockIdx.y + 1) / p.splits;
        tap_vectors_ = chunks_per_tap * (split_depth / vector_width);
        tiles_left_ = (end_chunk - first_chunk) * (split_depth / Tile.depth);
        tap_ = first_chunk / chunks_per_tap;
        input_ = first_chunk % chunks_per_tap * (split_depth / vector_width);

        // In a gated product, the tile's rows alternate in eights between the weight's two halves.
        const int output = p.gated ? first_col / 2 + row_ / 16 * 8 + row_ % 8 : first_col + row_;
        const int step = rows_per_pass >> p.gated;
        const int part = p.gated ? row_ % 16 / 8 : blockIdx.z;
        weight_ = locate(p.weight, part * p.outputs + output, column_);
        weight_step_ = step * p.weight.stride;
        weight_passes_ = (p.outputs - output + step - 1) / step;

        if (p.taps > 1) {
            list_sources<Tile>(p, first_row, sources);
            read_sources();
        } else {
#pragma unroll
            for (int i = 0; i < x_passes; ++i) {
                const int row = first_row + row_ + i * rows_per_pass;
                x_offsets_[i] = row < p.rows ? (static_cast<int>(blockIdx.z) * p.rows + row) * p.x.stride : no_source;
            }
        }
    }

    TINTYPE_DEVICE int tiles_left() const { return tiles_left_; }

    /// Starts the passes from `first` to before `last`. Past the end of the sum they copy zeros.
    TINTYPE_DEVICE void start(SharedAddress stage, int first = 0, int last = passes) {
        const int input_vectors = p_.inputs / vector_width;
        const bool in_range = tiles_left_ > 0 && input_ + column_ < input_vectors;
        const Vector* x = opaque(locate(p_.x, 0, input_ + column_));
        const Vector* weight = opaque(weight_ + (tap_ * input_vectors + input_));
#pragma unroll
        for (int i = 0; i < passes; ++i) {
            if (i < first || i >= last)
                continue;
            const SharedAddress to = SwizzledTile<Tile.depth>{stage}.at(i * rows_per_pass, row_, column_);
            if (i < x_passes)
                copies_[i].start(to, x + x_offsets_[i], in_range && x_offsets_[i] != no_source);
            else
                copies_[i].start(to, weight + (i - x_passes) * weight_step_, in_range && i - x_passes < weight_passes_);
        }
    }

    /// Closes the tile's group of copies.
    TINTYPE_DEVICE void commit() {
#pragma unroll
        for (const SharedCopy& copy : copies_)
            copy.finish();
        commit_copies();
    }

    TINTYPE_DEVICE void advance() {
        --tiles_left_;
        input_ += vectors;
        if (input_ == tap_vectors_ && tiles_left_ > 0) {
            input_ = 0;
            ++tap_;
            read_sources();
        }
    }

private:
    TINTYPE_DEVICE void read_sources() {
#pragma unroll
        for (int i = 0; i < x_passes; ++i)
            x_offsets_[i] = sources_[tap_ * Tile.rows + row_ + i * rows_per_pass];
    }

    const ProductArguments& p_;
    const int* sources_;
    int row_, column_;
    int tiles_left_, tap_, input_, tap_vectors_;
    const Vector* weight_;
    int weight_step_, weight_passes_;
    int x_offsets_[x_passes];
    SharedCopy copies_[passes];
};

} // namespace tintype::gpu
