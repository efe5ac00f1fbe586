#pragma once

#include "backends/gpu/kernels/arguments.h"

// The shapes in which the two heavy kernels can be compiled. Each vendor lists its own, in TINTYPE_PRODUCT_TILES,
// TINTYPE_ATTENTION_TILES and their TINTYPE_WIDE_ twins; a row becomes a kernel, and an entry in the host's table.
// Attention tiles go by width, and within one width a prompt's first, then the largest, and a biased one last.

namespace tintype::gpu {

/// The side of the matrix instruction's operands.
constexpr int fragment = 16;

struct ProductTile {
    int rows, cols, depth;
    int row_warps, col_warps;
    int async_stages;

    /// Copies that pass through registers cannot run more than one tile ahead.
    constexpr int stages(bool async_copies) const { return async_copies ? async_stages : 2; }
    constexpr int stage_bytes() const { return (rows + cols) * depth * 2; }
    /// Each warp turns its results into vectors through a slab of f32, 16 rows at a time.
    constexpr int slab_stride() const { return cols / col_warps + 8; }
    constexpr int operand_bytes(bool async_copies) const {
        const int slabs = row_warps * col_warps * fragment * slab_stride() * 4;
        const int operands = stages(async_copies) * stage_bytes();
        return operands > slabs ? operands : slabs;
    }
    /// Where copies need no registers, the bias follows the operands.
    constexpr int first_source(bool async_copies) const {
        return operand_bytes(async_copies) + (async_copies ? cols * 2 : 0);
    }
    /// A convolution also keeps the source of each row and of nine taps, even if it uses fewer.
    constexpr int shared_bytes(bool async_copies, int taps) const {
        return first_source(async_copies) + (taps > 1 ? 9 * rows * 4 : 0);
    }
};

/// Split sums are cut at multiples of this, so that the order of additions does not depend on the tile.
constexpr int split_depth = 64;

/// The 77 tokens of a prompt, in whole fragments.
constexpr int prompt_keys = 80;

/// A block takes some queries of one head past all its keys. A head too wide for one warp's registers is cut into
/// slices, whose warps add up their partial scores through shared memory.
struct AttentionTile {
    int slice_width, slices;
    int row_warps, warp_rows;
    int keys;
    int steps;   ///< In which a tile of keys is taken. More than one needs asynchronous copies.
    bool biased; ///< Whether it can add a bias, which costs registers even where there is none.

    constexpr int width() const { return slice_width * slices; }
    constexpr int rows() const { return row_warps * warp_rows; }
    constexpr int step_keys() const { return keys / steps; }
    /// Halves fill the multiprocessors that the last blocks would leave idle.
    constexpr bool can_be_halved() const { return steps > 1 && warp_rows > fragment; }
    constexpr AttentionTile halved() const {
        return {slice_width, slices, row_warps, warp_rows / 2, keys, steps, biased};
    }
    /// How many blocks the compiler is to leave registers for, or 0.
    constexpr int least_blocks() const {
        return steps > 1 && step_keys() == fragment && warp_rows * slice_width <= 2048 ? 3 : 0;
    }
    /// An odd number of vectors, so that eight rows fall into eight different banks.
    constexpr int row_bytes() const { return width() * 2 + vector_bytes; }
    /// Whether a warp's registers have room for its queries beside its sums.
    constexpr bool holds_queries() const { return warp_rows * slice_width < 4096; }
    /// Queries that are held, and later results, pass through the memory that holds values in between.
    constexpr int first_query_row() const {
        return steps > 1 ? 2 * keys + step_keys() : holds_queries() && keys != prompt_keys ? keys : 2 * keys;
    }
    constexpr int operand_bytes() const {
        const int buffered = steps > 1 ? 4 * keys : 2 * keys;
        return (first_query_row() + rows() > buffered ? first_query_row() + rows() : buffered) * row_bytes();
    }
    constexpr int shared_bytes() const { return operand_bytes() + (slices > 1 ? slices * rows() * keys * 4 : 0); }
};

} // namespace tintype::gpu
