#include "backends/vulkan/tuning.h"

#include "backends/platform/timings_file.h"
#include "backends/vulkan/cache_name.h"
#include "backends/vulkan/recording.h"
#include "backends/vulkan/winograd.h"

#include <chrono>
#include <cmath>
#include <limits>

namespace tintype::vulkan {
namespace {

constexpr int timings_version = 1;
constexpr std::uint32_t max_splits = 16;
constexpr std::uint64_t max_partial_bytes = std::uint64_t{64} << 20;
/// A device that takes this long is full, and more workgroups take longer in proportion.
constexpr double saturated_seconds = 4e-3;

/// Noise only ever adds time. Fewer workgroups cannot take longer than more, nor can more than several runs of fewer.
void remove_outliers(std::span<double> times, std::span<const std::uint32_t> counts) {
    for (std::size_t i = 0; i < times.size(); ++i)
        for (std::size_t other = 0; other < times.size(); ++other)
            times[i] = std::min(times[i], times[other] * divide_up(counts[i], counts[other]));
}

class Stopwatch {
public:
    static constexpr std::uint32_t column_tiles = 16;
    static constexpr std::int64_t side = 1024;
    static constexpr std::uint32_t splits = 4;

    Stopwatch(Gpu& gpu, Pipelines& pipelines) : gpu_(gpu), pipelines_(pipelines) {
        CommandQueue& queue = gpu.queue(Queue::compute);
        for (std::unique_ptr<VulkanBuffer>& buffer : buffers_) {
            buffer = gpu.allocate(MemoryKind::device, std::uint64_t{52} << 20);
            constexpr std::uint32_t two_halves = 0x2e66ac33; // A card runs faster on zeros.
            queue.submit_once(queue.record([&](VkCommandBuffer commands) {
                gpu.vk.CmdFillBuffer(commands, buffer->handle.get(), 0, VK_WHOLE_SIZE, two_halves);
            }));
            queue.finish();
        }
    }

    Op linear(std::int64_t rows, std::int64_t cols, std::int64_t depth) const {
        const auto view = [&](std::int64_t height, std::int64_t width, std::size_t buffer) {
            return View{DType::f16, height, width, width, buffers_.at(buffer).get()};
        };
        return {Linear{}, view(rows, cols, 1), {view(rows, depth, 0), view(cols, depth, 0)}, view(0, 0, 0)};
    }

    Dispatch adding(std::int64_t rows) const {
        const ProductTile tile = wide_product_tile(tile_limits(gpu_.adapter, Arithmetic::f32)); // Any would do.
        const Op op = linear(rows, side, column_multiple);
        return adding_dispatch(product_dispatch(op, {&tile, splits}, 0, rows), rows, side);
    }

    double answer() const { return best_of(3, {adding(1)}); }

    /// A short dispatch is repeated, so that the cost of submitting it does not count.
    double seconds(const Dispatch& dispatch) const {
        const double once = best_of(1, std::vector(1, dispatch));
        if (once > saturated_seconds)
            return std::min(once, best_of(1, std::vector(1, dispatch)));
        const auto repeats = static_cast<std::size_t>(std::clamp(0.6e-3 / once, 1.0, 24.0));
        return best_of(2, std::vector(repeats, dispatch)) / static_cast<double>(repeats);
    }

private:
    double best_of(int runs, const std::vector<Dispatch>& dispatches) const {
        const VulkanRecording recording(gpu_, pipelines_, dispatches, std::numeric_limits<double>::infinity());
        double best = std::numeric_limits<double>::infinity();
        for (int run = 0; run < runs; ++run) {
            const auto start = std::chrono::steady_clock::now();
            recording.submit();
            gpu_.queue(Queue::compute).finish();
            best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
        return best;
    }

    const Gpu& gpu_;
    Pipelines& pipelines_;
    std::array<std::unique_ptr<VulkanBuffer>, 2> buffers_;
};

MatrixLanes find_lanes(Gpu& gpu, Pipelines& pipelines) {
    const std::optional<MatrixShape>& matrix = gpu.adapter.matrix;
    MatrixLanes lanes{};
    // A software driver takes the ways that suit any device, which are thus tested where there is no card.
    if (!matrix || gpu.arithmetic != Arithmetic::matrix || gpu.adapter.is_software())
        return lanes;
    const std::unique_ptr answer = gpu.allocate(MemoryKind::pinned, buffer_alignment);
    std::memcpy(answer->host, &lanes, sizeof lanes);
    Dispatch dispatch{{Shader::matrix_layout, {matrix->subgroup_size}}, {1, 1, 1}};
    dispatch.bind(Dispatch::result, {DType::i32, 1, 2, 2, answer.get()});
    const VulkanRecording recording(gpu, pipelines, {&dispatch, 1}, std::numeric_limits<double>::infinity());
    recording.submit();
    gpu.queue(Queue::compute).finish();
    std::memcpy(&lanes, answer->host, sizeof lanes);
    return lanes;
}

} // namespace

Tuning::Tuning(Gpu& gpu, Pipelines& pipelines, Pacing pacing)
    : pacing_(pacing), wide_tile_(wide_product_tile(tile_limits(gpu.adapter, Arithmetic::f32))) {
    TimingsFile file("vulkan-tiles-" + cache_name(gpu), timings_version);
    const auto bytes = std::as_writable_bytes(std::span(&figures_, 1));
    if (file.read(bytes, [&] { return Stopwatch(gpu, pipelines).answer(); })) {
        tiles_ = product_tiles(tile_limits(gpu.adapter, gpu.arithmetic), figures_.lanes);
        return;
    }
    const double slowest_answer = measure(gpu, pipelines);
    if (!gpu.adapter.is_software()) // That one always shares its processor.
        file.note_answer(slowest_answer);
    file.write(bytes);
}

double Tuning::measure(Gpu& gpu, Pipelines& pipelines) {
    figures_.lanes = find_lanes(gpu, pipelines);
    tiles_ = product_tiles(tile_limits(gpu.adapter, gpu.arithmetic), figures_.lanes);
    std::vector<Kernel> kernels{{Shader::add_partial_sums}};
    std::ranges::transform(tiles_, std::back_inserter(kernels),
                           [](const ProductTile& tile) { return product_kernel(tile, 1, depths.front(), false); });
    pipelines.prepare(kernels);
    const Stopwatch stopwatch(gpu, pipelines);

    double slowest_answer = 0;
    for (std::size_t t = 0; t < tiles_.size(); ++t) {
        const ProductTile& tile = tiles_[t];
        slowest_answer = std::max(slowest_answer, stopwatch.answer());
        for (std::size_t d = 0; d < depths.size(); ++d) {
            Times& times = figures_.products.at(t).at(d);
            for (std::size_t i = 0; i < times.size(); ++i) {
                if (i > 0 && times.at(i - 1) > saturated_seconds) {
                    times.at(i) = times.at(i - 1) * workgroup_counts.at(i) / workgroup_counts.at(i - 1);
                    continue;
                }
                const Op op =
                    stopwatch.linear(std::int64_t{workgroup_counts.at(i) / Stopwatch::column_tiles} * tile.rows,
                                     std::int64_t{Stopwatch::column_tiles} * tile.cols, depths.at(d));
                times.at(i) = stopwatch.seconds(product_dispatch(op, {&tile, 1}, 0, op.out.rows));
                figures_.flops_per_second = std::max(figures_.flops_per_second, flops_of(op) / times.at(i));
            }
            remove_outliers(times, workgroup_counts);
        }
    }

    constexpr std::int64_t side = Stopwatch::side;
    figures_.adding = stopwatch.seconds(stopwatch.adding(1));
    const double more = std::max(0.0, stopwatch.seconds(stopwatch.adding(side)) - figures_.adding);
    // Half of the traffic is in writing the sums, which this leaves out.
    figures_.adding_each_sum = 2 * more / (Stopwatch::splits * side * side);
    return slowest_answer;
}

double Tuning::seconds(const Op& op, std::size_t tile_index, std::uint32_t splits) const {
    const ProductTile& tile = tiles_[tile_index];
    const ProductShape shape(op);
    const double workgroups =
        1.0 * divide_up(shape.rows, tile.rows) * divide_up(shape.cols, tile.cols) * splits * shape.layers;
    const auto at_depth = [&](std::size_t d) {
        const Times& times = figures_.products.at(tile_index).at(d);
        const auto above =
            static_cast<std::size_t>(std::ranges::lower_bound(workgroup_counts, workgroups) - workgroup_counts.begin());
        if (above == 0 || above == times.size())
            return above == 0 ? times.front() : times.back() * workgroups / workgroup_counts.back();
        return std::lerp(times.at(above - 1), times.at(above),
                         (workgroups - workgroup_counts.at(above - 1)) /
                             (workgroup_counts.at(above) - workgroup_counts.at(above - 1)));
    };
    const double depth =
        1.0 * divide_up(divide_up(shape.taps * padded_side(op.in[Linear::x].cols), tile.depth), splits) * tile.depth;
    const double product = std::lerp(at_depth(0), at_depth(1), (depth - depths[0]) / (depths[1] - depths[0]));
    return product + (splits > 1 ? figures_.adding + figures_.adding_each_sum *
                                                         static_cast<double>(splits * op.out.rows * op.out.cols)
                                 : 0);
}

std::pair<ProductChoice, double> Tuning::best_tile(const Op& op) const {
    const ProductShape shape(op);
    const std::int64_t depth = op.in[Linear::x].cols * shape.taps;
    const bool gated = shape.cols > op.out.cols;
    const std::int64_t most_splits =
        shape.layers > 1 || gated ? 1 : std::clamp<std::int64_t>(depth / depths[0], 1, max_splits);
    ProductChoice best{};
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t t = 0; t < tiles_.size(); ++t) {
        for (std::uint32_t splits = 1; splits <= most_splits; ++splits) {
            const ProductChoice choice{&tiles_[t], splits};
            if (const double time = seconds(op, t, splits);
                time < least && (!gated || tiles_[t].can_gate) &&
                choice.scratch_bytes(op.out.rows, op.out.cols) <= max_partial_bytes) {
                least = time;
                best = choice;
            }
        }
    }
    return {best, least};
}

ProductChoice Tuning::choose(const Op& op) const {
    if (op.out.dtype == DType::bf16)
        return {&wide_tile_, 1};
    const auto [direct, direct_seconds] = best_tile(op);
    if (!Winograd::suits(op))
        return direct;
    const Winograd winograd(op, unpaced_flops()); // A gentler pace must not change the picture.
    const auto [planes, part_seconds] = best_tile(stacked_products(op, winograd.parts().front()));
    constexpr double margin = 0.8; // Within a network, the detour takes longer here than these figures promise.
    if (Winograd::is_trifle(op) ||
        winograd.pays({margin * direct_seconds, part_seconds, figures_.adding, figures_.adding_each_sum}))
        return {planes.tile, 1, true};
    return direct;
}

} // namespace tintype::vulkan
