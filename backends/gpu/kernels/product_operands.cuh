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

    /// `block_row` is a multiple of 16; given apart, it folds into the instruction's constant offset. The base is a
    /// multiple of a row's size, so one address serves all of a row's fragments.
    TINTYPE_DEVICE SharedAddress at(int block_row, int row, int column) const {
        const int swizzle = row / (8 / vectors) % vectors;
        const SharedAddress first = opaque(base + opaque((row * vectors + ((column & 1) ^ swizzle)) * vector_bytes));
        return opaque(first ^ ((column & ~1) * vector_bytes)) + block_row * vectors * vector_bytes;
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

/// One thread's share of the copies: the same vector of every `rows_per_pass`th row of both operands. A loader starts a
/// tile's passes in one call or several, commits them, and advances. Past the end of the sum they copy zeros.
template <ProductTile Tile>
class OperandCopies {
protected:
    static constexpr int vectors = Tile.depth / vector_width;
    static constexpr int rows_per_pass = Tile.row_warps * Tile.col_warps * warp_size / vectors;
    static constexpr int x_passes = Tile.rows / rows_per_pass;
    static constexpr int chunk_vectors = split_depth / vector_width;
    static_assert(rows_per_pass % 16 == 0 && Tile.rows % rows_per_pass == 0 && Tile.cols % rows_per_pass == 0);

public:
    static constexpr int passes = x_passes + Tile.cols / rows_per_pass;

    TINTYPE_DEVICE int tiles_left() const { return tiles_left_; }

    TINTYPE_DEVICE void commit() {
#pragma unroll
        for (const SharedCopy& copy : copies_)
            copy.finish();
        commit_copies();
    }

protected:
    // In a gated product, the tile's rows alternate between the weight's two halves.
    TINTYPE_DEVICE OperandCopies(const ProductArguments& p, int first_col)
        : chunks_per_tap_((p.inputs + split_depth - 1) / split_depth),
          first_chunk_(p.taps * chunks_per_tap_ * blockIdx.y / p.splits),
          tiles_left_((p.taps * chunks_per_tap_ * (blockIdx.y + 1) / p.splits - first_chunk_) *
                      (chunk_vectors / vectors)),
          output_(p.gated ? first_col / 2 + Accumulator::gated_output(row_) : first_col + row_),
          weight_row_((p.gated ? row_ / Accumulator::gate_run % 2 : static_cast<int>(blockIdx.z)) * p.outputs +
                      output_) {}

    TINTYPE_DEVICE void start_pass(SharedAddress stage, int pass, const Vector* from, bool present) {
        copies_[pass].start(SwizzledTile<Tile.depth>{stage}.at(pass * rows_per_pass, row_, column_), from, present);
    }

    int row_ = threadIdx.x / vectors, column_ = threadIdx.x % vectors;
    int chunks_per_tap_, first_chunk_, tiles_left_;
    int output_, weight_row_; ///< Of the weight's first pass.

private:
    SharedCopy copies_[passes];
};

/// For a linear layer's tiles that have no edge, which are most. It needs half as many instructions as the other.
template <ProductTile Tile>
class PlainLoader : public OperandCopies<Tile> {
    using Base = OperandCopies<Tile>;
    using Base::chunk_vectors, Base::rows_per_pass, Base::x_passes;
    using Base::column_, Base::first_chunk_, Base::row_, Base::tiles_left_, Base::weight_row_;

    /// An address is a number here: nvcc 12.9 never finishes a loop that carries it as a pointer.
    struct Walk {
        std::uint64_t address;
        int pass_bytes;

        TINTYPE_DEVICE Walk(const Rows& rows, int row, int column, int step)
            : address(rows.address + (std::int64_t{row} * rows.stride + column) * vector_bytes),
              pass_bytes(step * rows.stride * vector_bytes) {}
        TINTYPE_DEVICE const Vector* at(int pass) const {
            return global_pointer<Vector>(address + std::int64_t{pass_bytes} * pass);
        }
    };

public:
    static TINTYPE_DEVICE bool serves(const ProductArguments& p, int first_row, int first_col) {
        return p.taps == 1 && p.inputs % split_depth == 0 && first_row + Tile.rows <= p.rows &&
               first_col + Tile.cols <= p.outputs << p.gated;
    }

    TINTYPE_DEVICE PlainLoader(const ProductArguments& p, int first_row, int first_col)
        : Base(p, first_col), x_(p.x, static_cast<int>(blockIdx.z) * p.rows + first_row + row_,
                                 first_chunk_ * chunk_vectors + column_, rows_per_pass),
          weight_(p.weight, weight_row_, first_chunk_ * chunk_vectors + column_, rows_per_pass >> p.gated) {}

    TINTYPE_DEVICE void start(SharedAddress stage, int first = 0, int end = Base::passes) {
#pragma unroll
        for (int i = 0; i < Base::passes; ++i)
            if (i >= first && i < end)
                Base::start_pass(stage, i, i < x_passes ? x_.at(i) : weight_.at(i - x_passes), tiles_left_ > 0);
    }

    TINTYPE_DEVICE void advance() {
        --tiles_left_;
        x_.address += Base::vectors * vector_bytes;
        weight_.address += Base::vectors * vector_bytes;
    }

private:
    Walk x_, weight_;
};

/// For convolutions, and for tiles that reach past an edge. It walks the sum tap by tap, and within a tap along the
/// inputs.
template <ProductTile Tile>
class GatheringLoader : public OperandCopies<Tile> {
    using Base = OperandCopies<Tile>;
    using Base::chunk_vectors, Base::rows_per_pass, Base::x_passes;
    using Base::chunks_per_tap_, Base::column_, Base::first_chunk_, Base::row_, Base::tiles_left_;

public:
    TINTYPE_DEVICE GatheringLoader(const ProductArguments& p, int first_row, int first_col)
        : Base(p, first_col), p_(p), tap_(first_chunk_ / chunks_per_tap_),
          input_(first_chunk_ % chunks_per_tap_ * chunk_vectors),
          weight_(locate(p.weight, Base::weight_row_, column_)) {
        const int step = rows_per_pass >> p.gated;
        weight_step_ = step * p.weight.stride;
        weight_passes_ = (p.outputs - Base::output_ + step - 1) / step;

        if (p.taps > 1) {
            list_sources<Tile>(p, first_row, sources_);
            read_sources();
        } else {
#pragma unroll
            for (int i = 0; i < x_passes; ++i) {
                const int row = first_row + row_ + i * rows_per_pass;
                x_offsets_[i] = row < p.rows ? (static_cast<int>(blockIdx.z) * p.rows + row) * p.x.stride : no_source;
            }
        }
    }

    TINTYPE_DEVICE void start(SharedAddress stage, int first = 0, int end = Base::passes) {
        const int input_vectors = p_.inputs / vector_width;
        const bool in_range = tiles_left_ > 0 && input_ + column_ < input_vectors;
        const Vector* x = opaque(locate(p_.x, 0, input_ + column_));
        const Vector* weight = opaque(weight_ + (tap_ * input_vectors + input_));
#pragma unroll
        for (int i = 0; i < Base::passes; ++i) {
            if (i < first || i >= end)
                continue;
            if (i < x_passes)
                Base::start_pass(stage, i, x + x_offsets_[i], in_range && x_offsets_[i] != no_source);
            else
                Base::start_pass(stage, i, weight + (i - x_passes) * weight_step_,
                                 in_range && i - x_passes < weight_passes_);
        }
    }

    TINTYPE_DEVICE void advance() {
        --tiles_left_;
        input_ += Base::vectors;
        if (input_ == chunks_per_tap_ * chunk_vectors && tiles_left_ > 0) {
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
    int* const sources_ = reinterpret_cast<int*>(shared_memory() + Tile.first_source(async_copies));
    int tap_, input_;
    const Vector* weight_;
    int weight_step_, weight_passes_;
    int x_offsets_[x_passes];
};

} // namespace tintype::gpu
