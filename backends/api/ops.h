#pragma once

#include "backends/api/dtype.h"

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>

// The operations that every backend implements.
//
// A tensor is a matrix with one row per token or pixel (channels last; samples, then picture rows, outermost).
// An activation's columns, row stride and offset are multiples of `column_multiple` elements, so kernels can
// always move whole vectors. Its number of rows is arbitrary. Sums and statistics are kept in f32.
// An op's output never overlaps its inputs, and what lies between its rows belongs to other tensors.

namespace tintype {

constexpr std::int64_t column_multiple = 8;

struct Buffer;

struct View {
    DType dtype = DType::f32;
    std::int64_t rows = 0; ///< 0: an optional input that is absent.
    std::int64_t cols = 0;
    std::int64_t stride = 0;  ///< Elements from one row to the next.
    Buffer* buffer = nullptr; ///< Null while the backend is only being asked for sizes.
    std::uint64_t offset = 0; ///< Bytes.

    explicit operator bool() const { return rows > 0; }
};

/// `gelu` is the exact form, with erf, and `tanh_gelu` its usual approximation; `quick_gelu` is x * sigmoid(1.702 x).
/// `leaky_relu` has this slope below 0.
enum class Activation : std::uint8_t { none, silu, gelu, quick_gelu, relu, tanh_gelu, leaky_relu };
constexpr float leaky_slope = 0.2F;

/// How a prepared weight is laid out is the backend's own affair; its View gives only rows and cols.
enum class WeightKind : std::uint8_t {
    vector, ///< [n, 1]: a bias or a norm's scale.
    matrix, ///< [outputs, inputs]
    filter, ///< [outputs, inputs], and 3x3 taps for each.
    table,  ///< [entries, width]
};

constexpr int taps_of(WeightKind kind) {
    return kind == WeightKind::filter ? 9 : 1;
}

constexpr std::size_t max_op_inputs = 5;

// The next four ops make weights. Their inputs are not activations but dense matrices of any shape, as a file holds
// them: quantised blocks run on from one row into the next, and a filter is [rows, inputs * 9] with the taps innermost.
// A "float" input is in f32, f16 or bf16.

/// Turns parts in any dtype into one weight. Parts are stacked by rows; what they leave is zero.
/// A quantised part has a multiple of `column_multiple` inputs.
struct PrepareWeight {
    static constexpr std::string_view name = "prepare_weight";
    WeightKind kind;
    std::array<float, max_op_inputs> factors{1, 1, 1, 1, 1}; ///< Each part is first multiplied by its own.
};

/// out, dense f32: values in any dtype, times the factor, or instead times the optional row_factors, float [rows, 1].
struct ExpandPart {
    static constexpr std::string_view name = "expand_part";
    enum Input : std::uint8_t { values, row_factors };
    float factor = 1;
};

/// out = base + scale * (the product of the float factors a to d). Base and out are dense f32.
struct PatchPart {
    static constexpr std::string_view name = "patch_part";
    enum Input : std::uint8_t { base, a, b, c, d };
    enum class Product : std::uint8_t {
        whole,     ///< a
        low_rank,  ///< a b
        hadamard,  ///< (a b) times (c d), element by element
        kronecker, ///< Of a and b.
    };
    Product product;
    float scale = 1;
    int first_row = 0; ///< Of a Kronecker product, which may have more rows than the base.
};

/// out = base + strength * (magnitude * patched / |patched| - base), all three dense f32. The float magnitude is
/// [rows, 1] for the lengths of rows, or [1, inputs] for those of each input's columns, all its taps together.
struct RescalePart {
    static constexpr std::string_view name = "rescale_part";
    static constexpr float least_length = 1e-12F; ///< So that zeros stay zeros.
    enum Input : std::uint8_t { base, patched, magnitude };
    bool by_rows;
    float strength = 1;
};

/// out = activation(x weight^T + bias) * factors + residual. The last three are optional; factors are a single row.
/// If gated, the weight has twice the rows, that product's halves (a, b) give a * activation(b) + residual, and there
/// are no factors.
struct Linear {
    static constexpr std::string_view name = "linear";
    enum Input : std::uint8_t { x, weight, bias, residual, factors };
    Activation activation = Activation::none;
    bool gated = false;
    /// Allows a backend to round x and the weight to 8 bits, each row by a scale of its own, where that is faster.
    bool rough = false;
};

/// out = activation(conv3x3(x) + bias + sample_bias) + residual. The last three are optional; sample_bias has one
/// row per sample. Output pixel (y, x) reads from (y * stride - pad, x * stride - pad), and zeros outside.
struct Conv2d {
    static constexpr std::string_view name = "conv2d";
    enum Input : std::uint8_t { x, weight, bias, residual, sample_bias };
    int batch, height, width;
    int out_height, out_width;
    int stride = 1; ///< 1 or 2.
    int pad = 1;    ///< Above and to the left, 0 or 1; the output's size decides the other two sides.
    /// x is first doubled by repeating pixels and cut to the output's size, which is twice x's or one less.
    /// Stride and pad are 1.
    bool upsample = false;
    Activation activation = Activation::none;
};

/// out = softmax(scale * q k^T + bias) v for each sample and head. A row holds the heads side by side, each a multiple
/// of 8 wide and at most 512. k and v may have fewer heads than q: each of theirs then serves an equal run of q's.
/// The optional key_lengths, i32 [batch, 1], hides each sample's keys from that one on.
/// The optional bias, dense f32 [heads, queries + keys - 1], goes by distance: query i and key j of any sample find
/// theirs in column queries - 1 - i + j. With it, heads are at most `max_biased_head_size` wide.
struct Attention {
    static constexpr std::string_view name = "attention";
    static constexpr int max_head_size = 512;
    static constexpr int max_biased_head_size = 64;
    enum Input : std::uint8_t { q, k, v, key_lengths, bias };
    int batch, heads;
    float scale;
    bool causal = false; ///< Query i sees keys 0 to i.
};

/// out, dense f32 [batch, 2 * groups]: the mean and the variance of each group of adjacent channels, in turn.
struct GroupStatistics {
    static constexpr std::string_view name = "group_statistics";
    enum Input : std::uint8_t { x };
    int batch, groups;
};

/// out = activation((x - mean) / sqrt(variance + epsilon) * weight + bias)
struct GroupNorm {
    static constexpr std::string_view name = "group_norm";
    enum Input : std::uint8_t { x, statistics, weight, bias };
    int batch, groups;
    float epsilon;
    Activation activation = Activation::none;
};

/// out = (normalised(x) * weight + bias) * factors + addend, row by row. All but x are optional. The factors are a
/// single row. The addend is a single row, as a modulation's shift, or has all of x's, as a residual.
struct RowNorm {
    static constexpr std::string_view name = "row_norm";
    enum Input : std::uint8_t { x, weight, bias, factors, addend };
    float epsilon;
    bool centred = true; ///< Layer normalisation. If not, RMS normalisation, which subtracts no mean.
};

/// Rotary positions for queries or keys. Each head of x, at most `max_head_size` wide and a multiple of 8, is first
/// RMS-normalised and multiplied by the weight, a vector of that width. Then each pair (a, b) of its values becomes
/// (a cos - b sin, a sin + b cos). Turns, f32 [tokens, head size] and laid out as an activation is, hold the cosine and
/// the sine of each pair in turn. Row i of x takes row i % tokens.
struct Rope {
    static constexpr std::string_view name = "rope";
    static constexpr int max_head_size = 256;
    enum Input : std::uint8_t { x, weight, turns };
    float epsilon;
    /// Pair p is values p and p + head size / 2, and the head a multiple of 16. If not, it is values 2 p and 2 p + 1.
    bool by_halves = false;
};

/// out = activation(a), activation(a + b) or activation(a * b).
/// b may have fewer rows than a: each of them then serves an equal run of a's.
struct Elementwise {
    static constexpr std::string_view name = "elementwise";
    enum Input : std::uint8_t { a, b };
    enum class Combine : std::uint8_t { none, add, multiply };
    Combine combine = Combine::none;
    Activation activation = Activation::none;
};

/// Row i of out is row indices[i] of the source. Indices are dense i32 [rows, 1], and in range.
/// The source is an activation or a table weight; unlike other weights, a table is laid out as an activation is.
struct Gather {
    static constexpr std::string_view name = "gather";
    enum Input : std::uint8_t { source, indices };
};

struct Copy {
    static constexpr std::string_view name = "copy";
    enum Input : std::uint8_t { source };
};

using OpParams = std::variant<Copy, PrepareWeight, ExpandPart, PatchPart, RescalePart, Linear, Conv2d, Attention,
                              GroupStatistics, GroupNorm, RowNorm, Rope, Elementwise, Gather>;

struct Op {
    OpParams params;
    View out;
    std::array<View, max_op_inputs> in;
    /// As many bytes as the backend asked for (only buffer and offset are set), holding anything when the op starts.
    View scratch;
};
static_assert(std::is_trivially_copyable_v<Op>, "ops cross the plug-in boundary");

std::string_view name_of(const OpParams& params);

/// Without the gaps between its rows.
std::uint64_t dense_bytes(const View& view);

/// Floating-point operations in the op's matrix products; 0 for the light ops.
double flops_of(const Op& op);

/// Whether a program does nothing but make weights. Such a one is run once, so it pays to compile it cheaply.
bool is_upload(std::span<const Op> ops);

} // namespace tintype
