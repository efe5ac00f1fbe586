#include "render/forecast/specimen.h"

#include "backends/api/winograd.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <utility>

namespace tintype {
namespace {

/// About what moving a byte costs any device, in operations. It only bounds the size of light specimens.
constexpr double work_of_a_byte = 32;
/// Fewer rows, outputs or heads than these would no longer show what a large op costs.
constexpr std::int64_t least_side = 64;
constexpr std::int64_t least_heads = 2;

std::int64_t nearest_power(std::int64_t count) {
    return std::int64_t{1} << std::lround(std::log2(static_cast<double>(count)));
}

/// To four binary digits. How a large product's tiles divide among a card's cores can change its speed by a fifth.
std::int64_t nearly(std::int64_t count) {
    const std::int64_t unit =
        std::max<std::int64_t>(1, static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count))) / 8);
    return (count + unit / 2) / unit * unit;
}

View dense(DType dtype, std::int64_t rows, std::int64_t cols) {
    return {dtype, rows, cols, cols};
}

/// The same shape as an optional input, if that is there.
View if_present(const View& optional, std::int64_t rows, std::int64_t cols) {
    return optional ? dense(optional.dtype, rows, cols) : View{};
}

/// The two lengths along which an op can shrink and stay of its kind.
struct Extent {
    std::int64_t rows;
    std::int64_t across = 1;

    /// Halves the longer. False if neither can be.
    bool shrink() {
        const bool across_can = across > least_side && across % (2 * column_multiple) == 0;
        std::int64_t& longer = across_can && across > rows ? across : rows;
        if (longer <= least_side)
            return false;
        longer /= 2;
        return true;
    }
};

template <class Make>
Op shrunk(Extent extent, const SpecimenBounds& bounds, const Make& make) {
    while (true) {
        const Op op = make(extent);
        const double bytes = bytes_moved(op);
        if ((bytes <= bounds.bytes && flops_of(op) + work_of_a_byte * bytes <= bounds.work) || !extent.shrink())
            return op;
    }
}

// A product keeps its depth, which decides how much its start and its end count.
Op specimen_for(const Linear& linear, const Op& op, const SpecimenBounds& bounds) {
    const DType dtype = op.out.dtype;
    const std::int64_t depth = op.in[Linear::weight].cols;
    return shrunk({nearly(op.out.rows), op.out.cols}, bounds, [&](const Extent& size) -> Op {
        const std::int64_t outputs = size.across * (linear.gated ? 2 : 1);
        return {linear,
                dense(dtype, size.rows, size.across),
                {dense(dtype, size.rows, depth), dense(dtype, outputs, depth),
                 if_present(op.in[Linear::bias], outputs, 1),
                 if_present(op.in[Linear::residual], size.rows, size.across),
                 if_present(op.in[Linear::factors], 1, size.across)}};
    });
}

Op specimen_for(const Conv2d& conv, const Op& op, const SpecimenBounds& bounds) {
    const DType dtype = op.out.dtype;
    const std::int64_t depth = op.in[Conv2d::weight].cols;
    const std::int64_t pixels = std::max<std::int64_t>(4, nearest_power(op.out.rows));
    Op specimen = shrunk({pixels, op.out.cols}, bounds, [&](const Extent& size) -> Op {
        const int width = 1 << (std::bit_width(static_cast<std::uint64_t>(size.rows)) / 2);
        const int height = static_cast<int>(size.rows / width);
        const auto before = [&](int side) { return conv.upsample ? side / 2 : side * conv.stride; };
        return {Conv2d{1, before(height), before(width), height, width, conv.stride, 1, conv.upsample, conv.activation},
                dense(dtype, size.rows, size.across),
                {dense(dtype, before(height) * before(width), depth), dense(dtype, size.across, depth),
                 dense(dtype, size.across, 1), if_present(op.in[Conv2d::residual], size.rows, size.across)}};
    });
    if (Winograd::suits(specimen) && !Winograd::suits(op)) // The same work, by the op's own method.
        std::get<Conv2d>(specimen.params).pad = 0;
    return specimen;
}

// Samples count as more heads. Heads go first, then queries; the keys, which are its depth, go last.
Op specimen_for(const Attention& attention, const Op& op, const SpecimenBounds& bounds) {
    const auto rounded = [&](const View& view) {
        const std::int64_t tokens = view.rows / attention.batch;
        return tokens > 2 * least_side ? nearest_power(tokens) : tokens;
    };
    const std::int64_t head_size = op.out.cols / attention.heads;
    std::int64_t heads = std::int64_t{attention.batch} * attention.heads;
    for (std::int64_t queries = rounded(op.out), keys = rounded(op.in[Attention::k]);;) {
        const View q = dense(op.out.dtype, queries, heads * head_size), k = dense(q.dtype, keys, q.cols);
        const Op specimen{Attention{1, static_cast<int>(heads), attention.scale}, q, {q, k, k}};
        if (bytes_moved(specimen) <= bounds.bytes && flops_of(specimen) <= bounds.work)
            return specimen;
        if (heads > least_heads)
            heads = (heads + 1) / 2;
        else if (queries > least_side && 8 * queries > keys)
            queries /= 2;
        else if (keys > least_side)
            keys /= 2;
        else
            return specimen;
    }
}

// Only the kind, the stored type and the number of values count.
Op specimen_for(const PrepareWeight& prepare, const Op& op, const SpecimenBounds& bounds) {
    const std::int64_t cols = prepare.kind == WeightKind::vector ? 1 : prepare.kind == WeightKind::filter ? 256 : 2048;
    const std::int64_t rows = nearest_power(std::max(least_side, op.out.rows * op.out.cols / cols));
    return shrunk({rows}, bounds, [&](const Extent& size) -> Op {
        return {PrepareWeight{prepare.kind},
                dense(op.out.dtype, size.rows, cols),
                {dense(op.in[0].dtype, size.rows, cols * taps_of(prepare.kind))}};
    });
}

/// An op that works row by row, on a single sample. Its inputs are a weight, a single row or as long as the first.
template <class Params>
Op light_specimen(const Params& params, const Op& op, const SpecimenBounds& bounds) {
    const std::int64_t rows = op.in[0].rows;
    return shrunk({nearest_power(rows)}, bounds, [&](const Extent& size) {
        const auto resized = [&](const View& view) {
            const bool is_turns = std::is_same_v<Params, Rope> && &view == &op.in[Rope::turns];
            return if_present(view,
                              view.cols == 1                  ? view.rows
                              : view.rows == rows || is_turns ? size.rows
                                                              : 1,
                              view.cols);
        };
        Op specimen{params, resized(op.out)};
        std::ranges::transform(op.in, specimen.in.begin(), resized);
        return specimen;
    });
}

template <class Params, class... Kinds>
constexpr bool is_among = (std::is_same_v<Params, Kinds> || ...);

template <class Params>
Op specimen_for(Params params, const Op& op, const SpecimenBounds& bounds) {
    if constexpr (is_among<Params, GroupStatistics, GroupNorm>) {
        // A picture of one pixel has as many rows as its statistics.
        if (op.in[0].rows > std::exchange(params.batch, 1))
            return light_specimen(params, op, bounds);
    } else if constexpr (is_among<Params, RowNorm, Rope, Elementwise>) {
        return light_specimen(params, op, bounds);
    }
    // Any other is costed as a copy of its result.
    constexpr std::int64_t width = 256;
    const std::int64_t rows = nearest_power(std::max<std::int64_t>(1, op.out.rows * op.out.cols / width));
    return shrunk({rows}, bounds, [&](const Extent& size) -> Op {
        const View view = dense(op.out.dtype, size.rows, width);
        return {Copy{}, view, {view}};
    });
}

double size_of_work(const Op& op) {
    if (flops_of(op) > 0 && !std::holds_alternative<PatchPart>(op.params))
        return flops_of(op);
    const View& largest = std::holds_alternative<GroupStatistics>(op.params) ? op.in[0] : op.out;
    return static_cast<double>(largest.rows * largest.cols);
}

} // namespace

double bytes_moved(const Op& op) {
    std::uint64_t bytes = dense_bytes(op.out);
    for (const View& input : op.in)
        bytes += dense_bytes(input);
    return static_cast<double>(bytes);
}

Specimen specimen_of(const Op& op, const SpecimenBounds& bounds) {
    const Op specimen = std::visit([&](const auto& params) { return specimen_for(params, op, bounds); }, op.params);
    return {specimen, size_of_work(op) / size_of_work(specimen)};
}

std::string signature_of(const Op& specimen) {
    std::string text(name_of(specimen.params));
    std::visit(
        [&](const auto& params) {
            if constexpr (requires { params.activation; })
                text += std::format(" activation {}", static_cast<int>(params.activation));
            if constexpr (requires { params.rough; })
                text += params.rough ? " rough" : "";
            if constexpr (requires { params.pad; })
                text += params.pad == 0 ? " unpadded" : "";
            if constexpr (requires { params.heads; })
                text += std::format(" heads {}", params.heads);
        },
        specimen.params);
    const auto add = [&](const View& view) {
        text += view ? std::format(" {}x{}:{}", view.rows, view.cols, name_of(view.dtype)) : " -";
    };
    add(specimen.out);
    std::ranges::for_each(specimen.in, add);
    return text;
}

} // namespace tintype
