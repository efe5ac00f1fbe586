#include "backends/vulkan/product.h"

#include "backends/api/folding.h"
#include "backends/api/winograd.h"
#include "backends/vulkan/weights.h"

namespace tintype::vulkan {
namespace {

// shaders/filter_planes.comp
struct FilterArguments {
    std::uint32_t source, result, tap_vectors;
};

/// The first pixel of the line of x that one tap of an output pixel reads, or of the nearest line that exists.
std::int64_t source_line(const Conv2d& conv, std::int64_t row, int tap) {
    const std::int64_t line = row / conv.out_width;
    const std::int64_t y = (line % conv.out_height * conv.stride - conv.pad + tap) / (conv.upsample ? 2 : 1);
    return (line / conv.out_height * conv.height + std::clamp<std::int64_t>(y, 0, conv.height - 1)) * conv.width;
}

} // namespace

ProductShape::ProductShape(const Op& op)
    : folded(pays_to_fold(op)), rows(folded ? op.in[Conv2d::x].rows : op.out.rows), cols(op.out.cols),
      taps(std::holds_alternative<Conv2d>(op.params) ? 9 : 1), layers(folded ? 4 : 1) {
    if (folded)
        taps = 4;
    if (const auto* linear = std::get_if<Linear>(&op.params); linear != nullptr && linear->gated)
        cols *= 2;
    if (op.in[Linear::weight].cols > op.in[Linear::x].cols) {
        layers = plane_count;
        rows /= layers;
    }
}

Dispatch filter_dispatch(const Op& op, bool transposed) {
    const View& filter = op.in[Conv2d::weight];
    const View stored = stored_weight(filter, WeightKind::filter);
    const std::uint32_t tap_vectors =
        divide_up(transposed ? filter.rows * filter.cols : stored.rows * stored.cols / 9, column_multiple);
    Dispatch dispatch{{Shader::filter_planes, {pays_to_fold(op) ? 1U : 0U}}};
    dispatch.cover(tap_vectors);
    dispatch.pass(FilterArguments{dispatch.bind(0, stored).offset,
                                  dispatch.bind(Dispatch::result, filter_in_planes(op)).offset, tap_vectors});
    return dispatch;
}

Kernel product_kernel(const ProductTile& tile, std::uint32_t taps, std::int64_t inputs, bool upsample) {
    constexpr std::size_t ragged_constant = 6;
    // Only a linear layer on matrix units gains enough to be worth a pipeline more.
    const bool ragged = tile.kernel.shader != Shader::product_matrix || taps > 1 || inputs % tile.depth != 0;
    Kernel kernel = tile.kernel;
    kernel.constants.insert(kernel.constants.begin() + ragged_constant, {ragged ? 1U : 0U, taps, upsample ? 1U : 0U});
    return kernel;
}

Dispatch product_dispatch(const Op& op, const ProductChoice& choice, std::int64_t first_row, std::int64_t end_row) {
    const View& x = op.in[Linear::x];
    const ProductShape shape(op);
    std::pair written(first_row, end_row);
    const auto* const given = std::get_if<Conv2d>(&op.params);
    const bool upsample = given != nullptr && given->upsample && !shape.folded;
    Dispatch dispatch{product_kernel(*choice.tile, shape.taps, x.cols, upsample)};
    ProductArguments p{.first_row = static_cast<std::uint32_t>(first_row),
                       .end_row = static_cast<std::uint32_t>(end_row),
                       .outputs = divide_up(op.out.cols, column_multiple),
                       .inputs = divide_up(x.cols, column_multiple),
                       .splits = choice.splits};
    if (given != nullptr) {
        const Conv2d conv =
            shape.folded ? Conv2d{given->batch, given->height, given->width, given->height, given->width} : *given;
        if (const std::int64_t line = std::int64_t{4} * conv.width; shape.folded)
            written = {first_row / conv.width * line, divide_up(end_row, conv.width) * line};
        p.x = dispatch.bind(Conv2d::x, x, source_line(conv, first_row, 0),
                            source_line(conv, end_row - 1, 2) + conv.width);
        p.sample_bias = dispatch.bind(Conv2d::sample_bias, op.in[Conv2d::sample_bias]);
        p.curve = curve_of(given->activation);
        std::tie(p.height, p.width, p.out_height, p.out_width, p.stride, p.pad) =
            std::tie(conv.height, conv.width, conv.out_height, conv.out_width, conv.stride, conv.pad);
    } else {
        written.second += (shape.layers - 1) * shape.rows;
        p.x = dispatch.bind(Linear::x, x, first_row, written.second);
        p.factors = dispatch.bind(Linear::factors, op.in[Linear::factors]);
        p.gated = std::get<Linear>(op.params).gated ? 1 : 0;
        p.curve = curve_of(std::get<Linear>(op.params).activation);
    }
    const View weight =
        stored_weight(op.in[Linear::weight], given != nullptr ? WeightKind::filter : WeightKind::matrix);
    p.weight = dispatch.bind(Linear::weight, shape.folded ? filter_in_planes(op) : weight);
    p.bias = dispatch.bind(Linear::bias, op.in[Linear::bias]);
    p.residual = dispatch.bind(Linear::residual, op.in[Linear::residual], first_row, end_row);
    p.result = dispatch.bind(Dispatch::result, op.out, written.first, written.second);
    if (choice.splits > 1)
        dispatch.bind_scratch(op.scratch, choice.scratch_bytes(end_row - first_row, op.out.cols));

    dispatch.pass(p);
    dispatch.workgroups = {divide_up(shape.cols, choice.tile->cols), divide_up(end_row - first_row, choice.tile->rows),
                           choice.splits * shape.layers};
    dispatch.flops = 2.0 * shape.layers * shape.taps * static_cast<double>((end_row - first_row) * x.cols * shape.cols);
    return dispatch;
}

Dispatch adding_dispatch(Dispatch product, std::int64_t rows, std::int64_t cols) {
    product.kernel = {Shader::add_partial_sums};
    product.cover(rows * cols / column_multiple);
    product.flops = 0;
    return product;
}

} // namespace tintype::vulkan
