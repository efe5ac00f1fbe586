#include "backends/vulkan/weights.h"

#include "backends/api/winograd.h"

#include <algorithm>

namespace tintype::vulkan {
namespace {

/// About how much arithmetic a device does while it reads and writes one value. Counting it keeps a run of these
/// dispatches short, as before a text encoder's small products.
constexpr double flops_per_value = 100;

template <class Number>
std::uint32_t word(Number value) {
    return static_cast<std::uint32_t>(value);
}

/// As in shaders/floats.glsl.
struct FloatMatrix {
    std::uint32_t offset, dtype, rows, cols;
};

// The push constants of the shaders.
struct PrepareArguments {
    std::uint32_t source, result, first_row, end_row, top, part_rows, part_cols, rows, inputs, taps, layout;
    float factor;
};

struct ExpandArguments {
    FloatMatrix row_factors;
    std::uint32_t source, result, first, end, cols;
    float factor;
};

struct PatchArguments {
    FloatMatrix a, b, c, d;
    std::uint32_t base, result, first_row, end_row, cols, rows_above;
    float scale;
};

struct RescaleArguments {
    FloatMatrix magnitude;
    std::uint32_t base, patched, result, first, end, stride, runs, step, run;
    float strength;
};

FloatMatrix bind_floats(Dispatch& d, const Op& op, std::size_t input, std::int64_t first_row, std::int64_t end_row) {
    const View& view = op.in.at(input);
    return {d.bind_values(input, view, first_row * view.cols, end_row * view.cols), word(view.dtype), word(view.rows),
            word(view.cols)};
}

FloatMatrix bind_floats(Dispatch& d, const Op& op, std::size_t input) {
    return bind_floats(d, op, input, 0, op.in.at(input).rows);
}

} // namespace

View stored_weight(View weight, WeightKind kind) {
    if (kind == WeightKind::matrix || kind == WeightKind::filter) {
        weight.rows = padded_side(weight.rows);
        weight.cols = padded_side(weight.cols) * taps_of(kind);
    }
    weight.stride = weight.cols;
    return weight;
}

Dispatch prepare_dispatch(const Op& op, std::size_t part, std::int64_t top, WeightLayout layout, std::int64_t first,
                          std::int64_t end) {
    const auto& prepare = std::get<PrepareWeight>(op.params);
    const View& source = op.in.at(part);
    const View weight = stored_weight(op.out, prepare.kind);
    const bool transposed = layout == WeightLayout::transposed, by_rows = layout == WeightLayout::table;
    Dispatch d{{Shader::prepare_weight, {word(source.dtype)}},
               {divide_up(weight.cols, transposed ? 72 : 576), divide_up(end - first, transposed ? 64 : 8), 1}};
    d.pass(PrepareArguments{d.bind_values(0, source, std::max<std::int64_t>(first - top, 0) * source.cols,
                                          std::min(end - top, source.rows) * source.cols),
                            d.bind(Dispatch::result, weight, by_rows ? first : 0, by_rows ? end : weight.rows).offset,
                            word(first), word(end), word(top), word(source.rows), word(source.cols), word(op.out.rows),
                            word(op.out.cols), word(taps_of(prepare.kind)), word(layout), prepare.factors.at(part)});
    d.flops = flops_per_value * static_cast<double>((end - first) * weight.cols);
    return d;
}

Dispatch expand_dispatch(const Op& op, std::int64_t first, std::int64_t end) {
    const View& values = op.in[ExpandPart::values];
    Dispatch d{{Shader::expand_part, {word(values.dtype)}}};
    d.cover(divide_up(end - first, column_multiple));
    d.pass(ExpandArguments{bind_floats(d, op, ExpandPart::row_factors),
                           d.bind_values(ExpandPart::values, values, first, end),
                           d.bind_values(Dispatch::result, op.out, first, end), word(first), word(end),
                           word(values.cols), std::get<ExpandPart>(op.params).factor});
    d.flops = flops_per_value * static_cast<double>(end - first);
    return d;
}

Dispatch patch_dispatch(const Op& op, std::int64_t first, std::int64_t end) {
    const auto& patch = std::get<PatchPart>(op.params);
    const std::int64_t cols = op.out.cols;
    Dispatch d{{Shader::patch_part, {word(patch.product)}},
               {divide_up(cols, patch_side), divide_up(end - first, patch_side), 1}};
    d.pass(PatchArguments{patch.product == PatchPart::Product::whole ? bind_floats(d, op, PatchPart::a, first, end)
                                                                     : bind_floats(d, op, PatchPart::a),
                          bind_floats(d, op, PatchPart::b), bind_floats(d, op, PatchPart::c),
                          bind_floats(d, op, PatchPart::d),
                          d.bind_values(PatchPart::base, op.in[PatchPart::base], first * cols, end * cols),
                          d.bind_values(Dispatch::result, op.out, first * cols, end * cols), word(first), word(end),
                          word(cols), word(patch.first_row), patch.scale});
    constexpr double slowness = 2; // Beside the products that the device was timed on.
    d.flops = static_cast<double>(end - first) * (slowness * flops_of(op) / static_cast<double>(op.out.rows) +
                                                  flops_per_value * static_cast<double>(cols));
    return d;
}

Dispatch rescale_dispatch(const Op& op, std::int64_t first, std::int64_t end) {
    const auto [by_rows, strength] = std::get<RescalePart>(op.params);
    const std::int64_t cols = op.out.cols;
    const std::int64_t taps = cols / op.in[RescalePart::magnitude].cols;
    const std::int64_t stride = by_rows ? cols : taps;
    const std::int64_t runs = by_rows ? cols : op.out.rows;
    const std::int64_t step = by_rows ? 1 : cols;
    const std::int64_t run = by_rows ? 1 : taps;
    Dispatch d{{Shader::rescale_part}, {divide_up(end - first, rescaled_together), 1, 1}};
    const auto bind = [&](std::size_t binding, const View& view) {
        return d.bind_values(binding, view, first * stride, (end - 1) * stride + (runs - 1) * step + run);
    };
    d.pass(RescaleArguments{bind_floats(d, op, RescalePart::magnitude),
                            bind(RescalePart::base, op.in[RescalePart::base]),
                            bind(RescalePart::patched, op.in[RescalePart::patched]), bind(Dispatch::result, op.out),
                            word(first), word(end), word(stride), word(runs), word(step), word(run), strength});
    d.flops = flops_per_value * static_cast<double>((end - first) * runs * run);
    return d;
}

} // namespace tintype::vulkan
