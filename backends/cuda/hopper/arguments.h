#pragma once

#include "backends/gpu/kernels/arguments.h"

// What the host and Hopper's kernels agree on.

namespace tintype::hopper {

/// Describes a tensor, and the box of it that one copy takes, to the copy engine. The driver fills it in.
struct alignas(64) TensorMap {
    std::uint64_t opaque[16];
};

/// Every box has lines of this many values, swizzled so that the matrix units meet no conflict of banks.
constexpr int line_values = 64;
constexpr int line_bytes = 2 * line_values;
/// The swizzle repeats after eight lines, and boxes start at a multiple of that.
constexpr int box_alignment = 8 * line_bytes;

/// Four warps multiply together, and give this many rows. Each block has one more such group, to start its copies.
constexpr int group_threads = 128;
constexpr int group_rows = 64;

/// The copy engine shuffles each run of this many of a weight's rows, so that every thread ends up with the sums of
/// eight adjacent outputs.
constexpr int run_outputs = 32;

struct ProductTile {
    static constexpr int groups = 2, rows = groups * group_rows, threads = (groups + 1) * group_threads;
    int cols;

    constexpr int stage_bytes() const { return (rows + cols) * line_bytes; }
    constexpr int stages() const { return (216 << 10) / stage_bytes(); }
    constexpr int shared_bytes() const { return stages() * stage_bytes() + box_alignment; }
};

#define TINTYPE_HOPPER_PRODUCT_COLS(X) X(256) X(192) X(160) X(128) X(96) X(64) X(32)

struct ProductArguments {
    TensorMap x, weight; ///< A convolution's x goes by channel, column, row and sample.
    gpu::ProductArguments p;
};

struct AttentionTile {
    static constexpr int groups = 3, rows = groups * group_rows, threads = (groups + 1) * group_threads;
    static constexpr int keys = 128, stages = 4; ///< Keys and values take the stages in turn.
    int width;                                   ///< A narrower head is filled up with zeros.

    constexpr int lines() const { return (width + line_values - 1) / line_values; }
    constexpr int query_bytes() const { return rows * lines() * line_bytes; }
    constexpr int stage_bytes() const { return keys * lines() * line_bytes; }
    constexpr int shared_bytes() const { return query_bytes() + stages * stage_bytes() + box_alignment; }
};

#define TINTYPE_HOPPER_HEAD_WIDTHS(X) X(48) X(64) X(80) X(128)

struct AttentionArguments {
    TensorMap q, k, v; ///< By channel, head, token and sample.
    gpu::AttentionArguments p;
};

} // namespace tintype::hopper
