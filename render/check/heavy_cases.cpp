#include "render/check/case.h"

#include <cmath>
#include <format>
#include <limits>

namespace tintype::check {
namespace {

using enum Activation;
using enum DType;

enum Option : std::uint16_t {
    plain = 0,
    bias = 1,
    residual = 2,
    gated = 4,
    sample_bias = 8,
    causal = 16,
    large_scores = 32,
    with_nan = 64,
    vast = 128,
    factors = 256,
    unscaled = 512,
    rough = 1024,
    windowed = 2048, ///< The bias hides all but the nearest of the keys before a query.
};

struct LinearRow {
    std::int64_t rows, inputs, outputs;
    unsigned options = plain;
    Activation activation = none;
    std::vector<Part> parts{};
};

std::vector<LinearRow> linear_rows() {
    return {
        {1, 8, 8},
        {1, 320, 1288, bias, silu},
        {2, 1280, 320, bias},
        {77, 768, 320},
        {77, 72, 1288, bias, quick_gelu},
        {130, 40, 72, bias | residual, gelu},
        {130, 328, 320, residual},
        {130, 1032, 136, plain, silu},
        {285, 96, 96, bias | residual},
        {77, 64, 72, bias | with_nan, gelu},
        {130, 72, 136, bias | residual | vast},
        {19, 2560, 40, gated | vast, gelu},
        // Deep and narrow, which a GPU splits along the sum.
        {1, 5120, 72, bias},
        {77, 5120, 8, bias | residual, silu},
        {128, 2568, 320, bias | residual},
        // Enough work for a GPU's largest tiles.
        {4099, 8, 8, bias},
        {8200, 40, 320, bias | residual},
        {4100, 72, 648, bias, silu},
        {2050, 32, 1288},
        {1, 8, 8, gated, gelu},
        {77, 96, 72, gated | bias, gelu},
        {130, 320, 1288, gated | bias | residual, gelu},
        {130, 64, 128, gated | residual, silu},
        {16, 2560, 40, gated | bias, quick_gelu},
        {4100, 32, 320, gated | bias, gelu},
        // Tiles with an edge beside tiles without, which a GPU loads and ends in a plainer way.
        {300, 192, 328, bias | residual},
        {300, 128, 168, gated | bias, gelu},
        {260, 2560, 168, bias | residual},
        // A transformer's gates and widths.
        {1, 8, 8, factors},
        {130, 328, 320, residual | factors},
        {77, 72, 1288, bias | factors, tanh_gelu},
        {1031, 40, 328, bias | residual | factors},
        {77, 72, 136, bias | residual | factors | vast},
        {4100, 8, 992, bias | residual | factors, tanh_gelu},
        {19, 15360, 24, bias | residual | factors},
        {3, 8, 24576, bias, tanh_gelu},
        {77, 96, 136, gated, tanh_gelu},
        // Large enough for a backend to take up the offer.
        {515, 1024, 520, rough | bias | residual | factors},
        {515, 256, 264, rough | gated | bias | with_nan, gelu},
        // Weights as files hold them.
        {19, 24, 16, bias, none, {{f16, 16, 24}}},
        {19, 24, 16, bias, none, {{bf16, 16, 24}}},
        {19, 24, 16, bias, none, {{f64, 16, 24}}},
        {19, 24, 16, bias, none, {{i32, 16, 24}}},
        {19, 24, 16, bias, none, {{i64, 16, 24}}},
        {19, 24, 16, bias, none, {{f8_e4m3, 16, 24}}},
        {19, 24, 16, bias, none, {{f8_e5m2, 16, 24}}},
        {19, 8, 8, bias, none, {{f16, 3, 4}}},
        {19, 72, 216, bias, none, {{f16, 72, 72}, {f32, 72, 72}, {bf16, 72, 72}}},
        {19, 40, 104, bias, none, {{f8_e4m3, 5, 37}, {f64, 60, 37}, {i64, 1, 37}, {f16, 30, 37}, {f8_e5m2, 3, 37}}},
        {19, 40, 24, gated | bias, silu, {{bf16, 24, 40}, {f16, 24, 40}}},
    };
}

struct ConvRow {
    Conv2d conv; ///< batch, height, width, out_height, out_width, stride, pad, upsample, activation
    std::int64_t inputs, outputs;
    unsigned options = plain;
    std::vector<Part> parts{};
};

std::vector<ConvRow> conv_rows() {
    return {
        {{1, 1, 1, 1, 1}, 8, 8},
        {{3, 1, 1, 1, 1}, 32, 72, bias | sample_bias},
        {{2, 1, 37, 1, 37}, 32, 32, bias},
        {{2, 37, 1, 37, 1}, 32, 32, residual},
        {{1, 19, 15, 19, 15}, 8, 320, bias},
        {{2, 19, 15, 19, 15}, 96, 96, bias | sample_bias | residual},
        {{3, 7, 9, 7, 9, 1, 1, false, silu}, 40, 136, bias | sample_bias | residual},
        {{1, 19, 15, 19, 15, 1, 1, false, gelu}, 320, 8, bias},
        {{1, 9, 11, 9, 11, 1, 1, false, quick_gelu}, 320, 320, sample_bias},
        {{1, 9, 11, 9, 11, 1, 1, false, relu}, 64, 64, bias},
        {{1, 9, 11, 9, 11, 1, 1, false, leaky_relu}, 160, 32, bias},
        {{2, 9, 7, 7, 5, 1, 0}, 32, 32, bias},
        {{2, 9, 7, 9, 7}, 32, 32, bias | with_nan},
        {{2, 9, 7, 9, 7}, 32, 72, bias | sample_bias | residual | vast},
        // Deep and small, then large.
        {{2, 8, 8, 8, 8}, 648, 136, bias | sample_bias | residual},
        {{1, 8, 8, 8, 8}, 1280, 72, bias},
        {{2, 67, 61, 67, 61}, 8, 320, bias | sample_bias | residual},
        {{1, 96, 88, 96, 88}, 32, 128, bias},
        // Wide enough for a backend to go by Winograd.
        {{2, 17, 15, 17, 15, 1, 1, false, silu}, 128, 136, bias | sample_bias | residual},
        {{1, 16, 18, 16, 18}, 168, 128, bias | with_nan},
        {{3, 1, 91, 1, 91}, 128, 128},
        // Halving, padded all round as in a UNet, or below and to the right as in a VAE.
        {{2, 19, 15, 10, 8, 2, 1}, 96, 96, bias},
        {{1, 16, 12, 8, 6, 2, 1}, 32, 72, bias | residual},
        {{2, 16, 12, 8, 6, 2, 0}, 32, 32, bias},
        {{3, 19, 15, 9, 7, 2, 0}, 8, 32, sample_bias},
        {{1, 1, 1, 1, 1, 2, 1}, 8, 8, bias},
        // Doubling.
        {{2, 8, 6, 16, 12, 1, 1, true}, 96, 96, bias},
        {{3, 10, 8, 19, 15, 1, 1, true}, 32, 72, bias | sample_bias | residual},
        {{1, 5, 4, 10, 7, 1, 1, true, silu}, 320, 32, bias},
        {{2, 1, 1, 1, 2, 1, 1, true}, 8, 8},
        // Large enough for a backend to fold the filter.
        {{2, 19, 15, 38, 30, 1, 1, true}, 40, 24, bias},
        {{1, 16, 33, 32, 66, 1, 1, true}, 8, 136},
        {{1, 19, 15, 38, 30, 1, 1, true, leaky_relu}, 64, 64, bias},
        // Weights as files hold them.
        {{2, 9, 7, 9, 7}, 8, 32, bias, {{f16, 32, 4}}},
        {{1, 9, 7, 9, 7}, 96, 8, bias, {{bf16, 3, 96}}},
        {{1, 9, 7, 9, 7}, 16, 24, bias, {{f8_e4m3, 7, 9}, {f64, 9, 9}, {i32, 5, 9}}},
    };
}

struct AttentionRow {
    int batch, heads;
    std::int64_t head_size, queries, keys;
    unsigned options = plain;
    std::vector<int> key_lengths{};
    int key_heads = heads;
};

std::vector<AttentionRow> attention_rows() {
    return {
        {1, 1, 8, 1, 1},
        {2, 3, 8, 285, 77},
        {2, 4, 24, 77, 285},
        {2, 8, 40, 285, 77},
        {1, 2, 40, 1100, 1100},
        {1, 2, 64, 1, 1031},
        {2, 2, 64, 1031, 1},
        {1, 2, 64, 256, 1024},
        {2, 2, 80, 285, 285},
        {2, 3, 64, 130, 77, plain, {77, 40}},
        {1, 2, 72, 130, 80},
        {1, 1, 96, 285, 285},
        {1, 2, 128, 130, 520},
        {2, 2, 160, 64, 77},
        {1, 1, 160, 285, 285},
        {1, 2, 256, 77, 130},
        {1, 1, 320, 130, 77},
        {2, 1, 512, 77, 285},
        {1, 1, 512, 33, 1031},
        {2, 12, 64, 77, 77, causal},
        {1, 2, 24, 1031, 1031, causal},
        {1, 1, 512, 77, 77, causal},
        {3, 2, 40, 130, 285, plain, {285, 1, 77}},
        {2, 1, 160, 77, 1100, plain, {530, 64}},
        {2, 1, 320, 33, 130, plain, {17, 129}},
        {2, 2, 64, 285, 285, causal, {130, 284}},
        {1, 2, 40, 130, 1100, large_scores},
        {1, 1, 512, 77, 130, large_scores},
        {2, 2, 64, 77, 77, large_scores | causal},
        {2, 2, 40, 77, 77, with_nan},
        {1, 2, 40, 77, 130, vast},
        {1, 1, 512, 33, 77, vast},
        {1, 3, 128, 77, 130, vast},
        // Enough heads for a large card's tallest tiles, with a last wave that is halved.
        {2, 70, 40, 130, 150, large_scores, {150, 17}},
        {2, 35, 64, 130, 130, causal},
        {1, 70, 80, 130, 97},
        // Grouped heads.
        {2, 6, 16, 77, 130, plain, {}, 2},
        {1, 4, 32, 130, 33, plain, {}, 1},
        {2, 12, 64, 77, 77, causal, {}, 4},
        {1, 2, 320, 33, 77, plain, {}, 1},
        {3, 4, 16, 37, 37, causal, {1, 37, 19}, 2},
        {2, 8, 128, 141, 141, causal, {19, 130}, 2},
        {2, 2, 128, 200, 300, large_scores, {19, 299}, 1},
        // A bias by distance.
        {1, 1, 8, 1, 1, bias},
        {2, 3, 16, 130, 37, bias},
        {1, 2, 32, 33, 531, bias},
        {1, 2, 32, 141, 141, bias | windowed},
        {2, 6, 64, 77, 77, bias | causal, {77, 19}, 3},
        {2, 2, 64, 141, 141, bias | unscaled | large_scores, {130, 9}},
        {1, 2, 64, 77, 77, bias | unscaled | vast},
    };
}

std::string mention_options(unsigned options) {
    constexpr std::array names{"bias", "residual", "gated",   "sample_bias", "causal", "large_scores",
                               "nan",  "vast",     "factors", "unscaled",    "rough",  "windowed"};
    std::string text;
    for (std::size_t bit = 0; bit < names.size(); ++bit)
        text += mention((options >> bit & 1U) != 0, names.at(bit));
    return text;
}

double deviation_of(unsigned options) {
    return options & vast ? vast_deviation : 1;
}

Operand first_input(std::int64_t rows, std::int64_t cols, unsigned options) {
    Operand x{rows, cols, deviation_of(options)};
    if (options & with_nan)
        x.flaw = std::numeric_limits<double>::quiet_NaN();
    return x;
}

/// Gives a linear layer or a convolution its weight and its optional inputs.
Case with_weights(Case test, WeightKind kind, unsigned options, const std::vector<Part>& parts) {
    const std::int64_t inputs = test.in[Linear::x].cols;
    const std::int64_t outputs = options & gated ? 2 * test.cols : test.cols;
    test.terms = kind == WeightKind::filter ? 9 * inputs : inputs;
    test.roundings = 2;
    test.exceeds_f16 = (options & vast) != 0;
    // Products are as large as the bias, except where weights must be large enough to be told apart as integers.
    const double deviation = parts.empty() ? 1 / std::sqrt(test.terms) : 2;
    test.in[Linear::weight] = {.rows = outputs, .cols = inputs, .deviation = deviation, .weight = kind, .parts = parts};
    if (options & bias) {
        Operand& vector = test.in[Linear::bias];
        vector = {
            .rows = outputs, .cols = 1, .deviation = deviation * std::sqrt(test.terms), .weight = WeightKind::vector};
        for (const Part& part : parts)
            vector.parts.push_back({part.dtype, part.rows, 1});
    }
    if (options & residual)
        test.in[Linear::residual] = {test.rows, test.cols, deviation_of(options)};
    if (options & factors)
        test.in[Linear::factors] = {1, test.cols};
    test.name += mention_options(options) + mention(!parts.empty(), "from");
    for (const Part& part : parts)
        test.name += std::format(" {}:{}x{}", name_of(part.dtype), part.rows, part.cols);
    return test;
}

Case make_case(const LinearRow& row) {
    return with_weights({std::format("linear {}x{}->{}{}", row.rows, row.inputs, row.outputs, mention(row.activation)),
                         Linear{row.activation, (row.options & gated) != 0, (row.options & rough) != 0},
                         row.rows,
                         row.outputs,
                         {first_input(row.rows, row.inputs, row.options)}},
                        WeightKind::matrix, row.options, row.parts);
}

Case make_case(const ConvRow& row) {
    const Conv2d& conv = row.conv;
    const std::int64_t batch = conv.batch;
    Case test{std::format("conv2d {}x{}x{}x{}->{}x{}x{}", batch, conv.height, conv.width, row.inputs, conv.out_height,
                          conv.out_width, row.outputs) +
                  mention(conv.stride == 2, "stride2") + mention(conv.pad == 0, "pad0") +
                  mention(conv.upsample, "upsample") + mention(conv.activation),
              conv,
              batch * conv.out_height * conv.out_width,
              row.outputs,
              {first_input(batch * conv.height * conv.width, row.inputs, row.options)}};
    if (row.options & sample_bias)
        test.in[Conv2d::sample_bias] = {batch, row.outputs, deviation_of(row.options)};
    return with_weights(test, WeightKind::filter, row.options, row.parts);
}

Case make_case(const AttentionRow& row) {
    const std::int64_t cols = row.heads * row.head_size;
    // The deviation of the scores. At 64 the largest pass 89, where exp overflows f32.
    const double spread = row.options & large_scores ? 64 : 2;
    // Not the usual scale, which a backend might assume.
    const float scale = row.options & unscaled ? 1 : static_cast<float>(0.8 / std::sqrt(row.head_size));
    const double deviation = std::sqrt(spread / scale / std::sqrt(row.head_size));
    const Operand keys{row.batch * row.keys, row.key_heads * row.head_size, deviation / deviation_of(row.options)};
    Operand queries = first_input(row.batch * row.queries, cols, row.options);
    queries.deviation *= deviation;
    const Operand distances{.rows = row.options & bias ? row.heads : 0,
                            .cols = row.queries + row.keys - 1,
                            .deviation = spread,
                            .masked = row.options & windowed ? row.queries - 9 : 0,
                            .stored = f32};
    return {.name = std::format("attention {}x{} heads of {}{}, {}x{}", row.batch, row.heads, row.head_size,
                                mention(row.key_heads != row.heads, std::format("on {}", row.key_heads)), row.queries,
                                row.keys) +
                    mention_options(row.options) + mention(!row.key_lengths.empty(), "key_lengths"),
            .params = Attention{row.batch, row.heads, scale, (row.options & causal) != 0},
            .rows = queries.rows,
            .cols = cols,
            .in = {queries,
                   keys,
                   {keys.rows, keys.cols, deviation_of(row.options)},
                   {.rows = std::ssize(row.key_lengths), .cols = 1, .integers = row.key_lengths},
                   distances},
            .roundings = 2,
            .terms = row.head_size + row.keys,
            .condition = spread,
            .exceeds_f16 = (row.options & vast) != 0};
}

} // namespace

std::vector<Case> heavy_cases() {
    std::vector<Case> cases;
    const auto add = [&](const auto& rows) {
        for (const auto& row : rows)
            cases.push_back(make_case(row));
    };
    add(linear_rows());
    add(conv_rows());
    add(attention_rows());
    return cases;
}

} // namespace tintype::check
