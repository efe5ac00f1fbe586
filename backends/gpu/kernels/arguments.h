#pragma once

#include "backends/api/curve.h"

#include <cstdint>

// What the host passes to each kernel. Compiled by both the host's and the GPU's compiler.

namespace tintype::gpu {

/// Kernels move activations in vectors of this many 16-bit values.
constexpr int vector_width = 8;
constexpr int vector_bytes = 16;

/// What the loaded code was compiled to do; the host reads it from the module.
struct KernelTraits {
    int warp_size;
    int async_copies; ///< Whether memory is copied to shared memory without passing through registers.
};

/// A matrix of 16-bit values, with its stride counted in vectors. An absent one has the address 0.
struct Rows {
    std::uint64_t address;
    int stride;
};

/// See backends/api/folding.h.
constexpr int folded_taps = 4;
constexpr int corners = 4;

/// From a prepared filter to [corners][outputs][folded_taps][inputs], or to Winograd's planes.
struct FilterArguments {
    Rows filter, out; ///< A row for each tap.
    int outputs;
};

/// Linear layers and convolutions are one product: out[row] = sum over taps of x[source(row, tap)] weight[tap]^T.
/// A prepared weight is [outputs][taps][inputs].
struct ProductArguments {
    Rows x, weight, bias, sample_bias, factors, residual, out;
    std::uint64_t partial_sums; ///< f32 [splits][rows][outputs], if the sum is split.
    int rows;                   ///< With a folded filter, those of one corner: as many as x has.
    int outputs;                ///< Of a gated product, half the weight's rows.
    int inputs;
    int taps; ///< 1, 9, or folded_taps. With those the sum is whole, and meets no residual.
    int splits;
    int gated;
    Curve curve;
    int height, width, out_height, out_width;
    int stride, pad, upsample;
    int further_layers; ///< Linear layers of this shape, each with its x, weight and output below those of the last.
};

/// Some squares of a convolution; see backends/api/winograd.h.
struct WinogradArguments {
    ProductArguments p;
    Rows planes;
    int first_square, squares;
};

struct AttentionArguments {
    Rows q, k, v, out;
    std::uint64_t key_lengths, bias;
    int queries, keys; ///< Of one sample.
    int head_size;
    int group; ///< How many heads of queries share one of keys and values.
    int causal;
    float scale;
    int heads;
    int whole_tiles; ///< The rest are halved, if their kernel can be.
};

constexpr int group_threads = 512;
constexpr int max_group_channels = group_threads * vector_width;

/// For both steps. A block takes a run of one sample's pixels.
struct GroupArguments {
    Rows x, weight, bias, out;
    std::uint64_t partial_sums; ///< Two f32 for each [sample][group][block].
    std::uint64_t statistics;
    int pixels; ///< Of one sample.
    int pixels_per_block;
    int channels, groups;
    float epsilon;
    Curve curve;
};

constexpr int light_threads = 256;

/// Of a row norm: how many of a row's vectors each thread keeps in registers.
constexpr int short_row_share = 5;
constexpr int long_row_share = 4;
/// Those of one warp, which share its loads of the weight. On an H200, two win at 8,192 rows but lose at 2,048.
constexpr int short_rows_together = 1;
/// A row too long for one warp's registers gets a block of this size.
constexpr int long_row_threads = 128;

struct RowNormArguments {
    Rows x, weight, bias, factors, addend, out; ///< An addend of a single row has the stride 0.
    int rows, channels;
    int centred;
    float epsilon;
};

struct RopeArguments {
    Rows x, weight, turns, out; ///< The turns' vectors are of eight f32.
    int rows, tokens;
    int heads, head_size;
    int team; ///< Threads for each head: a power of two, and at least half as many as it has vectors.
    int by_halves;
    float epsilon;
};

/// out[row] = curve(a[indices[row]] + or * b[row / run]), where indices, b and the curve are each optional.
struct PointwiseArguments {
    Rows a, b, out;
    std::uint64_t indices;
    int rows, channels;
    int run;
    int multiply;
    Curve curve;
};

/// One part of a weight, from [rows][inputs][taps] to [out_rows][taps][out_inputs].
struct PrepareArguments {
    std::uint64_t source, out;
    DType dtype;
    int rows, inputs, taps;
    int out_rows, out_inputs;
    float factor;
};

/// A dense matrix in f32, f16 or bf16. An absent one has the address 0.
struct FloatMatrix {
    std::uint64_t address;
    DType dtype;
    int rows, cols;
};

struct ExpandArguments {
    std::uint64_t source, out;
    FloatMatrix row_factors;
    DType dtype;
    int rows, cols;
    float factor;
};

/// The side of the square that a block takes of a low-rank product.
constexpr int patch_side = 64;

/// For both kernels. The factors that are present say which product is meant.
struct PatchArguments {
    FloatMatrix a, b, c, d;
    std::uint64_t base, out;
    int rows, cols;
    float scale;
    int first_row;
};

/// How many rows or inputs a block rescales.
constexpr int rescaled_together = 8;

/// Length i is that of `runs` runs of `run` adjacent values, which start at i * stride and lie `step` apart.
struct RescaleArguments {
    FloatMatrix magnitude;
    std::uint64_t base, patched, out;
    int lengths, stride;
    int runs, step, run;
    float strength;
};

} // namespace tintype::gpu
