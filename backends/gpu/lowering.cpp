#include "backends/gpu/lowering.h"

#include "backends/api/folding.h"

#include <bit>
#include <format>
#include <limits>

namespace tintype::gpu {
namespace {

Address address_of(const View& view) {
    return view.buffer != nullptr ? static_cast<const GpuBuffer*>(view.buffer)->address + view.offset : 0;
}

/// Kernels count a tensor's vectors in 32 bits.
Rows rows_of(const View& view) {
    if (view.rows * view.stride / vector_width > std::numeric_limits<int>::max())
        throw Error(Error::Kind::out_of_memory, "A tensor would be larger than 32 GiB.", "Choose a smaller size.");
    return {view ? address_of(view) : 0, static_cast<int>(view.stride / vector_width)};
}

/// And a weight's values.
void require_countable(std::int64_t values) {
    if (values > std::numeric_limits<int>::max())
        throw failure(std::format("A weight of {} values is more than the kernels can count.", values));
}

int rows_in(const View& view) {
    return static_cast<int>(view.rows);
}

int cols_in(const View& view) {
    return static_cast<int>(view.cols);
}

class Lowering {
public:
    Lowering(const KernelSet& kernels, const TimesOnDemand& times, const Op& op)
        : kernels_(kernels), times_(times), op_(op) {}

    Lowered result() && { return std::move(lowered_); }

    void operator()(const Linear& linear) {
        product({.factors = in(Linear::factors),
                 .taps = 1,
                 .gated = linear.gated ? 1 : 0,
                 .curve = curve_of(linear.activation)},
                linear.rough);
    }

    void operator()(const Conv2d& conv) {
        if (pays_to_fold(op_))
            return product({.taps = folded_taps,
                            .curve = curve_of(conv.activation),
                            .height = conv.height,
                            .width = conv.width,
                            .out_height = conv.height,
                            .out_width = conv.width,
                            .stride = 1,
                            .pad = 1});
        product({.sample_bias = in(Conv2d::sample_bias),
                 .taps = 9,
                 .curve = curve_of(conv.activation),
                 .height = conv.height,
                 .width = conv.width,
                 .out_height = conv.out_height,
                 .out_width = conv.out_width,
                 .stride = conv.stride,
                 .pad = conv.pad,
                 .upsample = conv.upsample ? 1 : 0});
    }

    void operator()(const Attention& attention) {
        const View& k = op_.in[Attention::k];
        AttentionArguments p{.q = in(Attention::q),
                             .k = rows_of(k),
                             .v = in(Attention::v),
                             .out = rows_of(op_.out),
                             .key_lengths = in(Attention::key_lengths).address,
                             .bias = in(Attention::bias).address,
                             .queries = rows_in(op_.out) / attention.batch,
                             .keys = rows_in(k) / attention.batch,
                             .head_size = cols_in(op_.out) / attention.heads,
                             .group = cols_in(op_.out) / cols_in(k),
                             .causal = attention.causal ? 1 : 0,
                             .scale = attention.scale,
                             .heads = attention.heads};
        const auto biased = static_cast<bool>(op_.in[Attention::bias]);
        if (kernels_.own && !biased && launch(kernels_.own->attention(p, attention.batch)))
            return;
        const auto& kernel = choose_attention(kernels_, p, attention.batch * attention.heads, biased);
        const auto tiles =
            static_cast<int>(divide_up(p.queries, kernel.tile.rows()) * attention.heads * attention.batch);
        const int halved = tiles_to_halve(kernels_, kernel.tile, tiles);
        p.whole_tiles = tiles - halved;
        launch(kernel.function, {tiles + halved, 1, 1}, kernel.threads, p, kernel.tile.shared_bytes());
    }

    void operator()(const GroupStatistics& statistics) {
        GroupArguments p = group_arguments(statistics.batch, statistics.groups, 2);
        const std::int64_t blocks = divide_up(p.pixels, p.pixels_per_block);
        p.statistics = address_of(op_.out);
        p.partial_sums = scratch(blocks * statistics.batch * statistics.groups * 2);
        launch(kernels_.group_statistics, {blocks, statistics.batch, 1}, group_threads, p);
    }

    void operator()(const GroupNorm& norm) {
        GroupArguments p = group_arguments(norm.batch, norm.groups, 8);
        p.weight = in(GroupNorm::weight);
        p.bias = in(GroupNorm::bias);
        p.out = rows_of(op_.out);
        p.statistics = address_of(op_.in[GroupNorm::statistics]);
        p.epsilon = norm.epsilon;
        p.curve = curve_of(norm.activation);
        launch(kernels_.group_norm, {divide_up(p.pixels, p.pixels_per_block), norm.batch, 1}, group_threads, p);
    }

    void operator()(const RowNorm& norm) {
        RowNormArguments p{.x = in(RowNorm::x),
                           .weight = in(RowNorm::weight),
                           .bias = in(RowNorm::bias),
                           .factors = in(RowNorm::factors),
                           .addend = in(RowNorm::addend),
                           .out = rows_of(op_.out),
                           .rows = rows_in(op_.out),
                           .channels = cols_in(op_.out),
                           .centred = norm.centred ? 1 : 0,
                           .epsilon = norm.epsilon};
        if (op_.in[RowNorm::addend].rows == 1)
            p.addend.stride = 0;
        if (p.channels > short_row_share * kernels_.traits.warp_size * vector_width)
            launch(kernels_.long_row_norm, {p.rows, 1, 1}, long_row_threads, p);
        else
            launch_light(kernels_.row_norm, divide_up(op_.out.rows, short_rows_together) * kernels_.traits.warp_size,
                         p);
    }

    void operator()(const Rope& rope) {
        const View& turns = op_.in[Rope::turns];
        const auto vectors = static_cast<unsigned>(turns.cols / vector_width);
        const RopeArguments p{.x = in(Rope::x),
                              .weight = in(Rope::weight),
                              .turns = rows_of(turns),
                              .out = rows_of(op_.out),
                              .rows = rows_in(op_.out),
                              .tokens = rows_in(turns),
                              .heads = cols_in(op_.out) / cols_in(turns),
                              .head_size = cols_in(turns),
                              .team = static_cast<int>(std::bit_ceil((vectors + 1) / 2)),
                              .by_halves = rope.by_halves ? 1 : 0,
                              .epsilon = rope.epsilon};
        launch_light(kernels_.rope, op_.out.rows * p.heads * p.team, p);
    }

    void operator()(const Elementwise& elementwise) {
        const View& b = op_.in[Elementwise::b];
        pointwise({.b = rows_of(b),
                   .run = b ? rows_in(op_.out) / rows_in(b) : 1,
                   .multiply = elementwise.combine == Elementwise::Combine::multiply ? 1 : 0,
                   .curve = curve_of(elementwise.activation)});
    }

    void operator()(const Gather& /*gather*/) { pointwise({.indices = address_of(op_.in[Gather::indices])}); }

    void operator()(const Copy& /*copy*/) { pointwise({}); }

    void operator()(const PrepareWeight& prepare) {
        const int taps = taps_of(prepare.kind);
        require_countable(op_.out.rows * op_.out.cols * taps);
        const std::int64_t row_bytes = op_.out.cols * taps * 2;
        int first_row = 0;
        for (std::size_t i = 0; i < max_op_inputs && op_.in[i]; ++i) {
            const View& part = op_.in[i];
            const bool is_last = i + 1 == max_op_inputs || !op_.in[i + 1]; // It also writes the rows of zeros.
            const PrepareArguments p{address_of(part),
                                     address_of(op_.out) + static_cast<Address>(first_row * row_bytes),
                                     part.dtype,
                                     rows_in(part),
                                     cols_in(part) / taps,
                                     taps,
                                     is_last ? rows_in(op_.out) - first_row : rows_in(part),
                                     cols_in(op_.out),
                                     prepare.factors[i]};
            const std::int64_t inputs = std::int64_t{p.out_rows} * p.out_inputs;
            if (p.inputs % vector_width == 0)
                launch(kernels_.prepare_vectors, {divide_up(inputs / vector_width, light_threads / taps), 1, 1},
                       light_threads, p);
            else
                launch_light(kernels_.prepare_values, inputs, p);
            first_row += p.rows;
        }
    }

    void operator()(const ExpandPart& expand) {
        const View& values = op_.in[ExpandPart::values];
        require_countable(values.rows * values.cols);
        launch_light(kernels_.expand_part, divide_up(values.rows * values.cols, vector_width),
                     ExpandArguments{address_of(values), address_of(op_.out), floats(ExpandPart::row_factors),
                                     values.dtype, rows_in(values), cols_in(values), expand.factor});
    }

    void operator()(const PatchPart& patch) {
        const PatchArguments p{floats(PatchPart::a),
                               floats(PatchPart::b),
                               floats(PatchPart::c),
                               floats(PatchPart::d),
                               address_of(op_.in[PatchPart::base]),
                               address_of(op_.out),
                               rows_in(op_.out),
                               cols_in(op_.out),
                               patch.scale,
                               patch.first_row};
        if (patch.product == PatchPart::Product::low_rank || patch.product == PatchPart::Product::hadamard)
            launch(kernels_.patch_tiles, {divide_up(p.rows, patch_side) * divide_up(p.cols, patch_side), 1, 1},
                   light_threads, p);
        else
            launch_light(kernels_.patch_values, op_.out.rows * op_.out.cols, p);
    }

    void operator()(const RescalePart& rescale) {
        const FloatMatrix magnitude = floats(RescalePart::magnitude);
        const int cols = cols_in(op_.out);
        const int taps = cols / magnitude.cols;
        const RescaleArguments p{.magnitude = magnitude,
                                 .base = address_of(op_.in[RescalePart::base]),
                                 .patched = address_of(op_.in[RescalePart::patched]),
                                 .out = address_of(op_.out),
                                 .lengths = magnitude.rows * magnitude.cols,
                                 .stride = rescale.by_rows ? cols : taps,
                                 .runs = rescale.by_rows ? cols : rows_in(op_.out),
                                 .step = rescale.by_rows ? 1 : cols,
                                 .run = rescale.by_rows ? 1 : taps,
                                 .strength = rescale.strength};
        launch(kernels_.rescale_part, {divide_up(p.lengths, rescaled_together), 1, 1}, light_threads, p);
    }

private:
    Rows in(std::size_t index) const { return rows_of(op_.in[index]); }

    FloatMatrix floats(std::size_t index) const {
        const View& view = op_.in[index];
        return {view ? address_of(view) : 0, view.dtype, rows_in(view), cols_in(view)};
    }

    Address scratch(std::int64_t floats) {
        lowered_.scratch_bytes = static_cast<std::uint64_t>(floats) * sizeof(float);
        return address_of(op_.scratch);
    }

    template <class Arguments>
    void launch(Function function, std::array<std::int64_t, 3> grid, int threads, const Arguments& arguments,
                int shared_bytes = 0) {
        lowered_.launches.emplace_back(function, grid, threads, arguments, shared_bytes);
    }

    bool launch(const std::optional<Launch>& own) {
        if (own)
            lowered_.launches.push_back(*own);
        return own.has_value();
    }

    template <class Arguments>
    void launch_light(Function function, std::int64_t threads, const Arguments& arguments) {
        launch(function, {divide_up(threads, light_threads), 1, 1}, light_threads, arguments);
    }

    /// Into the start of the scratch.
    Address remade_filter(Function kernel) {
        const int vectors = cols_in(op_.in[Conv2d::x]) / vector_width;
        const Address remade = address_of(op_.scratch);
        lowered_.scratch_bytes = dense_bytes(filter_in_planes(op_));
        launch_light(
            kernel, op_.out.cols * vectors,
            FilterArguments{{address_of(op_.in[Conv2d::weight]), vectors}, {remade, vectors}, cols_in(op_.out)});
        return remade;
    }

    /// False if it does not pay.
    bool by_winograd(const ProductArguments& p) {
        const auto layers_of = [&](const Winograd::Part& part) {
            return ProductArguments{.x = rows_of(part.inputs),
                                    .weight = {address_of(op_.scratch), p.inputs / vector_width},
                                    .out = rows_of(part.outputs),
                                    .rows = static_cast<int>(part.squares()),
                                    .outputs = p.outputs,
                                    .inputs = p.inputs,
                                    .taps = 1,
                                    .splits = 1,
                                    .further_layers = plane_count - 1};
        };
        const Winograd winograd(op_);
        if (!Winograd::is_trifle(op_) &&
            !winograd_pays(kernels_, times_(), winograd, p, layers_of(winograd.parts().front())))
            return false;
        remade_filter(kernels_.winograd_filter);
        lowered_.scratch_bytes = winograd.scratch_bytes();
        for (const Winograd::Part& part : winograd.parts()) {
            const ProductArguments layers = layers_of(part);
            const auto first = static_cast<int>(part.first);
            launch_light(kernels_.winograd_spread, part.squares() * p.inputs / vector_width,
                         WinogradArguments{p, layers.x, first, layers.rows});
            lowered_.launches.push_back(
                product_launch(kernels_, *choose_product(kernels_, times_, layers).kernel, layers));
            launch_light(kernels_.winograd_gather, part.squares() * p.outputs / vector_width,
                         WinogradArguments{p, layers.out, first, layers.rows});
        }
        return true;
    }

    void product(ProductArguments p, bool rough = false) {
        p.x = in(Linear::x);
        p.weight = {p.taps == folded_taps ? remade_filter(kernels_.fold_filter) : address_of(op_.in[Linear::weight]),
                    p.taps * cols_in(op_.in[Linear::x]) / vector_width};
        p.bias = in(Linear::bias);
        p.residual = in(Linear::residual);
        p.out = rows_of(op_.out);
        p.rows = rows_in(op_.out) / layers_in(p);
        p.outputs = cols_in(op_.out);
        p.inputs = cols_in(op_.in[Linear::x]);
        p.partial_sums = address_of(op_.scratch);
        p.splits = 1;
        if (const std::optional own = kernels_.own ? kernels_.own->product(p, rough) : std::nullopt) {
            lowered_.launches.insert(lowered_.launches.end(), own->launches.begin(), own->launches.end());
            lowered_.scratch_bytes += own->scratch_bytes; // Only one of the two has any.
            return;
        }
        if (Winograd::suits(op_) && by_winograd(p))
            return;

        const auto [kernel, splits] = choose_product(kernels_, times_, p);
        p.splits = splits;
        lowered_.launches.push_back(product_launch(kernels_, *kernel, p));
        if (splits > 1) {
            scratch(splits * op_.out.rows * op_.out.cols);
            lowered_.launches.push_back(adding_launch(kernels_.add_partial_sums, p));
        }
    }

    GroupArguments group_arguments(int batch, int groups, int blocks_per_multiprocessor) const {
        const View& x = op_.in[GroupNorm::x];
        if (x.cols > max_group_channels)
            throw failure(std::format("group_norm: {} channels are more than the {} that fit a block.", x.cols,
                                      max_group_channels));
        const std::int64_t least = std::int64_t{4} * (max_group_channels / x.cols); // One round of loads.
        const std::int64_t share =
            divide_up(x.rows, std::int64_t{blocks_per_multiprocessor} * kernels_.card.multiprocessors);
        return {.x = rows_of(x),
                .pixels = rows_in(x) / batch,
                .pixels_per_block = static_cast<int>(divide_up(share, least) * least),
                .channels = cols_in(x),
                .groups = groups};
    }

    void pointwise(PointwiseArguments p) {
        p.a = in(0);
        p.out = rows_of(op_.out);
        p.rows = rows_in(op_.out);
        p.channels = cols_in(op_.out);
        launch_light(kernels_.pointwise, op_.out.rows * op_.out.cols / vector_width, p);
    }

    const KernelSet& kernels_;
    const TimesOnDemand& times_;
    const Op& op_;
    Lowered lowered_;
};

} // namespace

Lowered lower(const KernelSet& kernels, const TimesOnDemand& times, const Op& op) {
    Lowering lowering(kernels, times, op);
    std::visit(lowering, op.params);
    return std::move(lowering).result();
}

} // namespace tintype::gpu
