#include "backends/vulkan/lowering.h"

#include "backends/api/curve.h"
#include "backends/vulkan/weights.h"
#include "backends/vulkan/whole_groups.h"
#include "backends/vulkan/winograd.h"

#include <bit>
#include <format>

namespace tintype::vulkan {
namespace {

struct Range {
    std::int64_t first, end;

    std::int64_t size() const { return end - first; }
};

std::uint32_t narrow(std::int64_t value) {
    return static_cast<std::uint32_t>(value);
}

// The push constants of the shaders of the same names.
struct AttentionArguments {
    Rows q, k, v, result, key_lengths, bias;
    std::uint32_t first_sample, first_query, end_query, queries, keys, head_vectors, group, causal;
    float scale;
};

struct GroupArguments {
    Rows x, weight, bias, result;
    std::uint32_t statistics, first_sample, first_run, pixels, run_pixels, vectors, groups;
    float epsilon;
    Curve curve;
};

struct RowNormArguments {
    Rows x, weight, bias, factors, addend, result;
    std::uint32_t first_row, end_row, vectors, team, centred, addend_step;
    float epsilon;
};

struct RopeArguments {
    Rows x, weight, turns, result;
    std::uint32_t first_row, end_row, heads, tokens;
    float epsilon;
};

struct PointwiseArguments {
    Rows a, b, indices, result;
    std::uint32_t first_row, end_row, vectors, first_source, end_source, run, multiply;
    Curve curve;
};

class Lowering {
public:
    Lowering(const Gpu& gpu, const Tuning& tuning, const Op& op)
        : gpu_(gpu), tuning_(tuning), op_(op),
          wide_((std::holds_alternative<GroupStatistics>(op.params) ? op.in[0] : op.out).dtype == DType::bf16),
          arithmetic_(wide_ || std::holds_alternative<PatchPart>(op.params) ? Arithmetic::f32 : gpu.arithmetic) {}

    Lowered result() && {
        for (Dispatch& d : lowered_.dispatches) {
            d.kernel.wide = wide_;
            d.flops *= handicap();
        }
        return std::move(lowered_);
    }

    void operator()(const Linear& /*linear*/) { product(); }
    void operator()(const Conv2d& /*conv*/) { product(); }

    void operator()(const Attention& attention) {
        const std::int64_t queries = op_.out.rows / attention.batch;
        const std::int64_t keys = op_.in[Attention::k].rows / attention.batch;
        const std::uint32_t head_size = narrow(op_.out.cols / attention.heads);
        const std::uint32_t group = narrow(op_.out.cols / op_.in[Attention::k].cols);
        const View& bias = op_.in[Attention::bias];
        const AttentionTile tile =
            attention_tile(tile_limits(gpu_.adapter, arithmetic_), {head_size, narrow(keys), static_cast<bool>(bias)},
                           tuning_.lanes().sums_are_operands != 0);
        add_by_sample(attention.batch, queries, tile.queries, [&](Range samples, Range part) {
            const Range rows{samples.first * queries + part.first, (samples.end - 1) * queries + part.end};
            const Range key_rows{samples.first * keys, samples.end * keys};
            Dispatch d{tile.kernel,
                       {divide_up(part.size(), tile.queries), narrow(attention.heads), narrow(samples.size())}};
            d.pass(AttentionArguments{
                in(d, Attention::q, rows), in(d, Attention::k, key_rows), in(d, Attention::v, key_rows), out(d, rows),
                d.bind(Attention::key_lengths, op_.in[Attention::key_lengths], 0, attention.batch, 4),
                d.bind(Attention::bias, bias, 0, bias.rows, 4), narrow(samples.first), narrow(part.first),
                narrow(part.end), narrow(queries), narrow(keys), head_size / 8, group, attention.causal ? 1U : 0U,
                attention.scale});
            constexpr double slowness = 4; // Beside the products that the device was timed on.
            d.flops = slowness * flops_of(op_) * static_cast<double>(samples.size() * part.size()) /
                      static_cast<double>(op_.out.rows);
            return d;
        });
    }

    /// False if the groups do not allow it.
    bool whole_groups(const Op* norm) {
        const std::optional dispatch = whole_groups_dispatch(gpu_, op_, norm);
        if (!dispatch || !is_legal(*dispatch))
            return false;
        lowered_.dispatches.push_back(*dispatch);
        return true;
    }

    void operator()(const GroupStatistics& statistics) {
        if (whole_groups(nullptr))
            return;
        GroupArguments p = group_arguments(statistics.batch, statistics.groups);
        lowered_.scratch_bytes =
            std::uint64_t{narrow(statistics.batch)} * divide_up(p.pixels, p.run_pixels) * narrow(op_.in[0].cols) * 8;
        walk_groups(Shader::channel_moments, statistics.batch, p,
                    [&](Dispatch& d, Range /*rows*/) { d.bind_scratch(op_.scratch, lowered_.scratch_bytes); });

        Dispatch d{{Shader::group_statistics}, {p.groups, narrow(statistics.batch), 1}};
        d.bind_scratch(op_.scratch, lowered_.scratch_bytes);
        p.statistics = d.bind(Dispatch::result, op_.out, 0, op_.out.rows, 4).offset;
        d.pass(p);
        lowered_.dispatches.push_back(d);
    }

    void operator()(const GroupNorm& norm) {
        GroupArguments p = group_arguments(norm.batch, norm.groups);
        p.epsilon = norm.epsilon;
        p.curve = curve_of(norm.activation);
        walk_groups(Shader::group_norm, norm.batch, p, [&](Dispatch& d, Range rows) {
            p.statistics = d.bind(GroupNorm::statistics, op_.in[GroupNorm::statistics], 0, norm.batch, 4).offset;
            p.weight = in(d, GroupNorm::weight);
            p.bias = in(d, GroupNorm::bias);
            p.result = out(d, rows);
        });
    }

    void operator()(const RowNorm& norm) {
        constexpr std::int64_t batch = 5; // The shader's.
        const std::uint32_t team = std::clamp(std::bit_ceil(divide_up(vectors(), batch)), 8U,
                                              std::clamp(gpu_.adapter.smallest_subgroup, 8U, 32U));
        const View& addend = op_.in[RowNorm::addend];
        const bool is_residual = addend.rows > 1;
        add_in_parts({0, op_.out.rows}, 1, [&](Range rows) {
            Dispatch d{{Shader::row_norm,
                        {addend || op_.in[RowNorm::factors] ? 1U : 0U, vectors() <= batch * team ? 1U : 0U}}};
            d.cover(rows.size() * team);
            d.pass(RowNormArguments{in(d, RowNorm::x, rows), in(d, RowNorm::weight), in(d, RowNorm::bias),
                                    in(d, RowNorm::factors), in(d, RowNorm::addend, is_residual ? rows : Range{0, 1}),
                                    out(d, rows), narrow(rows.first), narrow(rows.end), vectors(), team,
                                    norm.centred ? 1U : 0U, is_residual ? 1U : 0U, norm.epsilon});
            return d;
        });
    }

    void operator()(const Rope& rope) {
        constexpr std::int64_t team = 8; // The shader's.
        const View& turns = op_.in[Rope::turns];
        const std::int64_t heads = op_.out.cols / turns.cols;
        add_in_parts({0, op_.out.rows}, 1, [&](Range rows) {
            Dispatch d{{Shader::rope, {narrow(turns.cols / column_multiple), rope.by_halves ? 2U : 1U}}};
            d.cover(rows.size() * heads * team);
            d.pass(RopeArguments{in(d, Rope::x, rows), in(d, Rope::weight), in(d, Rope::turns), out(d, rows),
                                 narrow(rows.first), narrow(rows.end), narrow(heads), narrow(turns.rows),
                                 rope.epsilon});
            return d;
        });
    }

    void operator()(const Copy& /*copy*/) { (*this)(Elementwise{}); }

    void operator()(const Elementwise& elementwise) {
        const View& b = op_.in[Elementwise::b];
        const std::int64_t run = b ? op_.out.rows / b.rows : 1;
        add_in_parts({0, op_.out.rows}, 1, [&](Range rows) {
            Dispatch d{{Shader::pointwise}};
            return pointwise(d, rows, rows,
                             {.b = in(d, Elementwise::b, {rows.first / run, (rows.end - 1) / run + 1}),
                              .run = narrow(run),
                              .multiply = elementwise.combine == Elementwise::Combine::multiply ? 1U : 0U,
                              .curve = curve_of(elementwise.activation)});
        });
    }

    // It is the table that may be too large, so each part looks at all indices.
    void operator()(const Gather& /*gather*/) {
        add_in_parts({0, op_.in[Gather::source].rows}, 1, [&](Range sources) {
            Dispatch d{{Shader::pointwise}};
            return pointwise(d, {0, op_.out.rows}, sources,
                             {.indices = d.bind(2, op_.in[Gather::indices], 0, op_.out.rows, 4)});
        });
    }

    void operator()(const PrepareWeight& prepare) {
        const WeightLayout layout = layout_of(prepare.kind);
        const bool transposed = layout == WeightLayout::transposed;
        std::int64_t top = 0;
        for (std::size_t i = 0; i < max_op_inputs && op_.in.at(i); top += op_.in.at(i++).rows) {
            const bool is_last = i + 1 == max_op_inputs || !op_.in.at(i + 1); // It also writes the rows of zeros.
            add_in_parts(
                {transposed ? top - top % column_multiple : top, is_last ? op_.out.rows : top + op_.in.at(i).rows},
                column_multiple,
                [&](Range rows) { return prepare_dispatch(op_, i, top, layout, rows.first, rows.end); });
        }
    }

    void operator()(const ExpandPart& /*expand*/) {
        add_in_parts({0, op_.out.rows * op_.out.cols}, column_multiple,
                     [&](Range values) { return expand_dispatch(op_, values.first, values.end); });
    }

    void operator()(const PatchPart& /*patch*/) {
        add_in_parts({0, op_.out.rows}, patch_side,
                     [&](Range rows) { return patch_dispatch(op_, rows.first, rows.end); });
    }

    void operator()(const RescalePart& /*rescale*/) {
        const View& magnitude = op_.in[RescalePart::magnitude];
        add_in_parts({0, magnitude.rows * magnitude.cols}, rescaled_together,
                     [&](Range lengths) { return rescale_dispatch(op_, lengths.first, lengths.end); });
    }

private:
    Rows in(Dispatch& d, std::size_t input) const { return d.bind(input, op_.in.at(input)); }
    Rows in(Dispatch& d, std::size_t input, Range rows) const {
        return d.bind(input, op_.in.at(input), rows.first, rows.end);
    }
    Rows out(Dispatch& d, Range rows) const { return d.bind(Dispatch::result, op_.out, rows.first, rows.end); }
    std::uint32_t vectors() const { return narrow(op_.out.cols / column_multiple); }

    WeightLayout layout_of(WeightKind kind) const {
        if (kind == WeightKind::table)
            return WeightLayout::table;
        if (kind == WeightKind::vector || arithmetic_ != Arithmetic::matrix)
            return WeightLayout::transposed;
        return tuning_.lanes().by_pairs != 0 ? WeightLayout::paired_chunks : WeightLayout::chunks;
    }

    bool is_legal(const Dispatch& d) const {
        return std::ranges::max(d.workgroups) <= max_workgroups &&
               std::ranges::max(d.bindings, {}, &VkDescriptorBufferInfo::range).range <=
                   gpu_.adapter.properties.limits.maxStorageBufferRange;
    }

    void require_legal(const Dispatch& d) const {
        if (!is_legal(d))
            throw Error(Error::Kind::out_of_memory,
                        std::format("A {} reads more at once than the {} MiB that the Vulkan driver allows.",
                                    name_of(op_.params), gpu_.adapter.properties.limits.maxStorageBufferRange >> 20),
                        "Choose a smaller size.");
    }

    /// How many times slower f32 may be than the tier that the device was timed in.
    double handicap() const {
        return arithmetic_ == gpu_.arithmetic ? 1 : gpu_.arithmetic == Arithmetic::matrix ? 8 : 2;
    }

    bool fits(const Dispatch& d) const { return is_legal(d) && handicap() * d.flops <= tuning_.submission_flops(); }

    /// Halves the range, at multiples of the granule, until its parts fit.
    std::vector<Range> add_in_parts(Range whole, std::int64_t granule, const std::function<Dispatch(Range)>& make) {
        std::vector<Range> added;
        for (std::vector pending{whole}; !pending.empty();) {
            const Range range = pending.back();
            pending.pop_back();
            Dispatch d = make(range);
            if (!fits(d) && range.size() > granule) {
                const std::int64_t middle = range.first + divide_up(range.size(), 2 * granule) * granule;
                pending.insert(pending.end(), {{middle, range.end}, {range.first, middle}});
                continue;
            }
            require_legal(d);
            lowered_.dispatches.push_back(std::move(d));
            added.push_back(range);
        }
        return added;
    }

    /// All samples at once if they fit, else each in parts.
    void add_by_sample(std::int64_t batch, std::int64_t count, std::int64_t granule,
                       const std::function<Dispatch(Range, Range)>& make) {
        if (const Dispatch all = make({0, batch}, {0, count}); fits(all))
            return lowered_.dispatches.push_back(all);
        for (std::int64_t sample = 0; sample < batch; ++sample)
            add_in_parts({0, count}, granule, [&](Range part) { return make({sample, sample + 1}, part); });
    }

    void product() {
        const ProductChoice choice = tuning_.choose(op_);
        const bool transposed = arithmetic_ != Arithmetic::matrix;
        if (choice.winograd) {
            const Winograd winograd(op_, tuning_.submission_flops());
            lowered_ = {winograd_dispatches(op_, winograd, *choice.tile, transposed), winograd.scratch_bytes()};
            std::ranges::for_each(lowered_.dispatches, std::bind_front(&Lowering::require_legal, this));
            return;
        }
        lowered_.scratch_bytes = choice.scratch_bytes(op_.out.rows, op_.out.cols);
        const ProductShape shape(op_);
        if (shape.folded) {
            lowered_.scratch_bytes = dense_bytes(filter_in_planes(op_));
            lowered_.dispatches.push_back(filter_dispatch(op_, transposed));
        }
        const std::vector parts = add_in_parts({0, shape.rows}, choice.tile->rows, [&](Range rows) {
            return product_dispatch(op_, choice, rows.first, rows.end);
        });
        if (choice.splits == 1)
            return;
        const std::vector products = std::exchange(lowered_.dispatches, {});
        for (std::size_t i = 0; i < parts.size(); ++i)
            lowered_.dispatches.insert(lowered_.dispatches.end(),
                                       {products[i], adding_dispatch(products[i], parts[i].size(), op_.out.cols)});
    }

    GroupArguments group_arguments(int batch, int groups) const {
        constexpr std::int64_t round = 128; // Pixels in one round of a workgroup's loads.
        constexpr std::int64_t vectors_for_another_round = 1 << 20;
        const View& x = op_.in[GroupNorm::x];
        const std::int64_t rounds =
            std::min(8U, divide_up(x.rows * x.cols / column_multiple, vectors_for_another_round));
        return {.pixels = narrow(x.rows / batch),
                .run_pixels = narrow(round * rounds),
                .vectors = narrow(x.cols / column_multiple),
                .groups = narrow(groups)};
    }

    void walk_groups(Shader shader, int batch, GroupArguments& p,
                     const std::function<void(Dispatch&, Range)>& bind_rest) {
        constexpr int span = 8;
        add_by_sample(batch, p.pixels, p.run_pixels, [&](Range samples, Range pixels) {
            const Range rows{samples.first * p.pixels + pixels.first, (samples.end - 1) * p.pixels + pixels.end};
            Dispatch d{{shader},
                       {divide_up(p.vectors, span), divide_up(pixels.size(), p.run_pixels), narrow(samples.size())}};
            p.x = in(d, GroupNorm::x, rows);
            p.first_sample = narrow(samples.first);
            p.first_run = narrow(pixels.first / p.run_pixels);
            bind_rest(d, rows);
            d.pass(p);
            return d;
        });
    }

    Dispatch pointwise(Dispatch& d, Range rows, Range sources, PointwiseArguments p) const {
        p.a = in(d, 0, sources);
        p.result = out(d, rows);
        p.first_row = narrow(rows.first);
        p.end_row = narrow(rows.end);
        p.first_source = narrow(sources.first);
        p.end_source = narrow(sources.end);
        p.vectors = vectors();
        d.cover(rows.size() * p.vectors);
        d.pass(p);
        return d;
    }

    const Gpu& gpu_;
    const Tuning& tuning_;
    const Op& op_;
    bool wide_;
    Arithmetic arithmetic_;
    Lowered lowered_;
};

} // namespace

Lowered lower(const Gpu& gpu, const Tuning& tuning, const Op& op) {
    Lowering lowering(gpu, tuning, op);
    std::visit(lowering, op.params);
    return std::move(lowering).result();
}

std::vector<Dispatch> lower(const Gpu& gpu, const Tuning& tuning, std::span<const Op> ops) {
    std::vector<Dispatch> dispatches;
    for (std::size_t i = 0; i < ops.size(); ++i) {
        Lowering lowering(gpu, tuning, ops[i]);
        if (i + 1 < ops.size() && is_norm_after_statistics(ops[i], ops[i + 1]) && lowering.whole_groups(&ops[i + 1]))
            ++i;
        else
            std::visit(lowering, ops[i].params);
        std::ranges::move(std::move(lowering).result().dispatches, std::back_inserter(dispatches));
    }
    return dispatches;
}

} // namespace tintype::vulkan
