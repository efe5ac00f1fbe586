#include "backends/vulkan/product.h"

#include "backends/api/curve.h"

namespace tintype::vulkan {
namespace {

// shaders/product_epilogue.glsl
struct Arguments {
    Rows x, weight, bias, sample_bias, factors, residual, result;
    std::uint32_t first_row, end_row;
    std::uint32_t outputs, inputs;
    std::uint32_t taps, splits, gated;
    Curve curve;
    int height, width, out_height, out_width, stride, pad, upsample;
};

/// The first pixel of the line of x that one tap of an output pixel reads, or of the nearest line that exists.
std::int64_t source_line(const Conv2d& conv, std::int64_t row, int tap) {
    const std::int64_t line = row / conv.out_width;
    const std::int64_t y = (line % conv.out_height * conv.stride - conv.pad + tap) / (conv.upsample ? 2 : 1);
    return (line / conv.out_height * conv.height + std::clamp<std::int64_t>(y, 0, conv.height - 1)) * conv.width;
}

} // namespace

Dispatch product_dispatch(const Op& op, const ProductChoice& choice, std::int64_t first_row, std::int64_t end_row) {
    const View& x = op.in[Linear::x];
    View weight = op.in[Linear::weight];
    Dispatch dispatch{choice.tile->kernel};
    Arguments p{.first_row = static_cast<std::uint32_t>(first_row),
                .end_row = static_cast<std::uint32_t>(end_row),
                .outputs = divide_up(op.out.cols, column_multiple),
                .inputs = divide_up(x.cols, column_multiple),
                .taps = 1,
                .splits = choice.splits};
    if (const auto* conv = std::get_if<Conv2d>(&op.params)) {
        p.x = dispatch.bind(Conv2d::x, x, source_line(*conv, first_row, 0),
                            source_line(*conv, end_row - 1, 2) + conv->width);
        p.sample_bias = dispatch.bind(Conv2d::sample_bias, op.in[Conv2d::sample_bias]);
        p.taps = 9;
        p.curve = curve_of(conv->activation);
        std::tie(p.height, p.width, p.out_height, p.out_width, p.stride, p.pad) =
            std::tie(conv->height, conv->width, conv->out_height, conv->out_width, conv->stride, conv->pad);
        p.upsample = conv->upsample ? 1 : 0;
    } else {
        p.x = dispatch.bind(Linear::x, x, first_row, end_row);
        p.factors = dispatch.bind(Linear::factors, op.in[Linear::factors]);
        p.gated = std::get<Linear>(op.params).gated ? 1 : 0;
        p.curve = curve_of(std::get<Linear>(op.params).activation);
    }
    weight.stride = weight.cols *= p.taps;
    p.weight = dispatch.bind(Linear::weight, weight);
    p.bias = dispatch.bind(Linear::bias, op.in[Linear::bias]);
    p.residual = dispatch.bind(Linear::residual, op.in[Linear::residual], first_row, end_row);
    p.result = dispatch.bind(Dispatch::result, op.out, first_row, end_row);
    if (choice.splits > 1)
        dispatch.bind_scratch(op.scratch, choice.scratch_bytes(end_row - first_row, op.out.cols));

    dispatch.pass(p);
    dispatch.workgroups = {divide_up(weight.rows, choice.tile->cols), divide_up(end_row - first_row, choice.tile->rows),
                           choice.splits};
    dispatch.flops = flops_of(op) * static_cast<double>(end_row - first_row) / static_cast<double>(op.out.rows);
    return dispatch;
}

Dispatch adding_dispatch(Dispatch product, std::int64_t rows, std::int64_t cols) {
    product.kernel = {Shader::add_partial_sums};
    product.cover(rows * cols / column_multiple);
    product.flops = 0;
    return product;
}

} // namespace tintype::vulkan
