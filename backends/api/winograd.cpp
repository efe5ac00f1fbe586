#include "backends/api/winograd.h"

#include <algorithm>

namespace tintype {
namespace {

/// A small picture has little other memory at work, so there it is less.
std::uint64_t max_filter_bytes(std::int64_t pixels) {
    return std::uint64_t{pixels < 2048 ? 56U : 112U} << 20;
}

/// Enough to fill a card and to outweigh the filter, which each part reads again, and little enough for a large cache.
double max_part_bytes(std::uint64_t filter_bytes) {
    return std::clamp<double>(4.0 * static_cast<double>(filter_bytes), 32 << 20, 96 << 20);
}

std::int64_t runs_in(std::int64_t count, std::int64_t run) {
    return (count + run - 1) / run;
}

} // namespace

View filter_in_planes(const Op& op) {
    const View& filter = op.in[Conv2d::weight];
    const std::int64_t cols = plane_count * padded_side(filter.cols);
    return {filter.dtype, padded_side(filter.rows), cols, cols, op.scratch.buffer, op.scratch.offset};
}

bool Winograd::suits(const Op& op) {
    constexpr std::int64_t least_channels = 128, least_pixels = 256;
    const auto* conv = std::get_if<Conv2d>(&op.params);
    return conv != nullptr && conv->stride == 1 && conv->pad == 1 && !conv->upsample &&
           conv->out_height == conv->height && conv->out_width == conv->width && op.out.dtype == DType::f16 &&
           std::min(op.in[Conv2d::x].cols, op.out.cols) >= least_channels && op.out.rows >= least_pixels &&
           dense_bytes(filter_in_planes(op)) <= max_filter_bytes(op.out.rows);
}

Winograd::Winograd(const Op& op, double most_flops) : filter_bytes_(dense_bytes(filter_in_planes(op))) {
    constexpr std::int64_t granule = 128; // The height of most tiles.
    const auto& conv = std::get<Conv2d>(op.params);
    const std::int64_t inputs = op.in[Conv2d::x].cols, outputs = op.out.cols;
    const std::int64_t squares = conv.batch * runs_in(conv.height, 2) * runs_in(conv.width, 2);
    const double most_squares = std::min(
        max_part_bytes(filter_bytes_) / static_cast<double>(bytes_of(op.out.dtype, plane_count * (inputs + outputs))),
        most_flops / static_cast<double>(inputs * outputs * 2 * plane_count));
    const std::int64_t most_granules =
        is_trifle(op) ? 1 : std::max<std::int64_t>(1, static_cast<std::int64_t>(most_squares) / granule);
    const std::int64_t run =
        std::min(squares, runs_in(squares, runs_in(squares, most_granules * granule) * granule) * granule);

    // A shorter part keeps the places of the first, so that its spreading need not wait for the gathering before it.
    const View spread{op.out.dtype, plane_count * run, inputs,
                      inputs,       op.scratch.buffer, op.scratch.offset + filter_bytes_};
    const View summed{spread.dtype, spread.rows, outputs, outputs, spread.buffer, spread.offset + dense_bytes(spread)};
    for (std::int64_t first = 0; first < squares; first += run) {
        Part& part = parts_.emplace_back(first, std::min(first + run, squares), spread, summed);
        part.inputs.rows = part.outputs.rows = plane_count * part.squares();
    }
}

bool Winograd::pays(const Costs& costs) const {
    const double byte = costs.partial_sum / (2 * sizeof(float));
    const auto filter_bytes = static_cast<double>(filter_bytes_);
    double seconds = costs.launch + filter_bytes * byte;
    for (const Part& part : parts_)
        seconds +=
            costs.first_part + 2 * costs.launch + (filter_bytes + 2 * static_cast<double>(part_bytes(part))) * byte;
    return seconds < costs.direct;
}

} // namespace tintype
