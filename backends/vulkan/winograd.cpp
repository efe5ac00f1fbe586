#include "backends/vulkan/winograd.h"

#include <algorithm>

namespace tintype::vulkan {
namespace {

/// The rows of pixels from so many lines below a part's first square to so many below its last, within their samples.
std::pair<std::int64_t, std::int64_t> rows_about(const Op& op, const Winograd::Part& part, int first, int last) {
    const auto& conv = std::get<Conv2d>(op.params);
    const std::int64_t across = divide_up(conv.width, 2), down = divide_up(conv.height, 2);
    const auto line = [&](std::int64_t square, int below) {
        return square / across / down * conv.height +
               std::clamp<std::int64_t>(square / across % down * 2 + below, 0, conv.height - 1);
    };
    return {line(part.first, first) * conv.width, (line(part.end - 1, last) + 1) * conv.width};
}

ProductArguments arguments_for(const Op& op, const Winograd::Part& part) {
    const auto& conv = std::get<Conv2d>(op.params);
    return {.first_row = static_cast<std::uint32_t>(part.first),
            .end_row = static_cast<std::uint32_t>(part.end),
            .outputs = divide_up(part.outputs.cols, column_multiple),
            .inputs = divide_up(part.inputs.cols, column_multiple),
            .curve = curve_of(conv.activation),
            .out_height = conv.height,
            .out_width = conv.width};
}

Dispatch spreading(const Op& op, const Winograd::Part& part) {
    const auto [first_row, end_row] = rows_about(op, part, -1, 2);
    Dispatch dispatch{{Shader::winograd_spread}};
    ProductArguments p = arguments_for(op, part);
    p.x = dispatch.bind(Conv2d::x, op.in[Conv2d::x], first_row, end_row);
    p.result = dispatch.bind(Dispatch::result, part.inputs);
    dispatch.pass(p);
    dispatch.cover(part.squares() * 2 * p.inputs);
    return dispatch;
}

Dispatch gathering(const Op& op, const Winograd::Part& part) {
    const auto [first_row, end_row] = rows_about(op, part, 0, 1);
    Dispatch dispatch{{Shader::winograd_gather}};
    ProductArguments p = arguments_for(op, part);
    p.x = dispatch.bind(Conv2d::x, part.outputs);
    p.bias = dispatch.bind(Conv2d::bias, op.in[Conv2d::bias]);
    p.sample_bias = dispatch.bind(Conv2d::sample_bias, op.in[Conv2d::sample_bias]);
    p.residual = dispatch.bind(Conv2d::residual, op.in[Conv2d::residual], first_row, end_row);
    p.result = dispatch.bind(Dispatch::result, op.out, first_row, end_row);
    dispatch.pass(p);
    dispatch.cover(part.squares() * p.outputs);
    return dispatch;
}

} // namespace

Op stacked_products(const Op& op, const Winograd::Part& part) {
    return {Linear{}, part.outputs, {part.inputs, filter_in_planes(op)}};
}

std::vector<Dispatch> winograd_dispatches(const Op& op, const Winograd& winograd, const ProductTile& tile,
                                          bool transposed) {
    std::vector all{filter_dispatch(op, transposed)};
    for (const Winograd::Part& part : winograd.parts())
        all.insert(all.end(),
                   {spreading(op, part), product_dispatch(stacked_products(op, part), {&tile, 1}, 0, part.squares()),
                    gathering(op, part)});
    return all;
}

} // namespace tintype::vulkan
