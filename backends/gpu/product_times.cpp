#include "backends/gpu/product_times.h"

#include "backends/gpu/tile_choice.h"
#include "backends/platform/install.h"
#include "backends/platform/timings_file.h"

#include <cmath>
#include <format>

namespace tintype::gpu {
namespace {

constexpr int times_version = 1;

/// Each row of a trial's operands starts one cache line after the last, so that a few megabytes serve any card.
constexpr int overlapping_stride = 8;
constexpr std::size_t repeats = 6;
constexpr int column_tiles = 4;
constexpr int trial_splits = 4;
constexpr int trial_side = 512;

std::string file_name(const KernelSet& kernels) {
    std::string key = std::format("{} {} {} {}", install::version(), kernels.card.name, kernels.card.multiprocessors,
                                  name_of(kernels.activations));
    for (const auto& [tile, function, threads, resident_blocks] : kernels.products)
        key += std::format(" {}x{}x{} {} {}", tile.rows, tile.cols, tile.depth, threads, resident_blocks);
    return std::format("tiles-{:016x}", std::hash<std::string>()(key));
}

/// A card runs faster on zeros. These are small numbers of either sign, in f16 and in bf16.
void fill_with_noise(const Driver& driver, Stream stream, Address to, std::uint64_t bytes) {
    std::vector<std::uint32_t> words(bytes / sizeof(std::uint32_t));
    for (std::uint32_t state = 1; std::uint32_t& word : words) {
        state = state * 1664525U + 1013904223U;
        word = ((state ^ state >> 16) & 0x83ff83ffU) | 0x2c002c00U;
    }
    driver.check(driver.runtime().copy_to_device(to, words.data(), bytes, stream));
    driver.check(driver.runtime().finish_stream(stream));
}

} // namespace

/// Launches on made-up operands, each timed in seconds.
class ProductTimes::Trials {
public:
    Trials(Driver& driver, Stream stream, const KernelSet& kernels, const Stopwatch& stopwatch)
        : kernels_(kernels), stopwatch_(stopwatch) {
        constexpr std::uint64_t tallest_tile = 256, sum_bytes = sizeof(float) * trial_splits * trial_side * trial_side;
        const std::uint64_t most_rows = (most_blocks * kernels.card.multiprocessors / column_tiles + 4) * tallest_tile;
        const std::uint64_t bytes = std::max(sum_bytes, most_rows * overlapping_stride * vector_bytes);
        memory_ = driver.allocate(2 * bytes);
        fill_with_noise(driver, stream, *memory_, bytes);
        result_ = {*memory_ + bytes, overlapping_stride};
    }

    double tiles(const TiledKernel<ProductTile>& kernel, int blocks, int depth) const {
        const Rows operand{*memory_, overlapping_stride};
        const int row_tiles = std::max(1, blocks * kernels_.card.multiprocessors / column_tiles);
        return seconds_of(product_launch(kernels_, kernel,
                                         {.x = operand,
                                          .weight = operand,
                                          .bias = operand,
                                          .residual = operand,
                                          .out = result_,
                                          .rows = row_tiles * kernel.tile.rows,
                                          .outputs = column_tiles * kernel.tile.cols,
                                          .inputs = depth,
                                          .taps = 1,
                                          .splits = 1}));
    }

    double adding(int rows) const {
        return seconds_of(adding_launch(
            kernels_.add_partial_sums,
            {.out = result_, .partial_sums = *memory_, .rows = rows, .outputs = trial_side, .splits = trial_splits}));
    }

    double answer() const { return repeats * adding(1); }

private:
    double seconds_of(const Launch& launch) const { return stopwatch_(std::vector(repeats, launch)) / repeats; }

    const KernelSet& kernels_;
    const Stopwatch& stopwatch_;
    std::shared_ptr<const Address> memory_;
    Rows result_{};
};

ProductTimes::ProductTimes(Driver& driver, Stream stream, const KernelSet& kernels, const Stopwatch& stopwatch)
    : seconds_(kernels.products.size() * most_blocks * depths.size() + 2) {
    TimingsFile file(file_name(kernels), times_version);
    const auto bytes = std::as_writable_bytes(std::span(seconds_));
    const auto trials = [&] { return Trials(driver, stream, kernels, stopwatch); };
    if (file.read(bytes, [&] { return trials().answer(); }))
        return;
    file.note_answer(measure(trials(), kernels));
    file.write(bytes);
}

double ProductTimes::measure(const Trials& trials, const KernelSet& kernels) {
    // An idle card takes a moment to raise its clocks.
    for (double warmed = 0; warmed < 2e-3;)
        warmed += std::max(1e-4, trials.tiles(kernels.products.front(), most_blocks, depths.back()));
    auto figure = seconds_.begin();
    double slowest_answer = 0;
    for (const TiledKernel<ProductTile>& kernel : kernels.products) {
        slowest_answer = std::max(slowest_answer, trials.answer());
        for (int blocks = 1; blocks <= int{most_blocks}; ++blocks)
            for (const int depth : depths)
                *figure++ = trials.tiles(kernel, blocks, depth);
    }

    const double least = trials.adding(1), more = std::max(0.0, trials.adding(trial_side) - least);
    *figure++ = least;
    // Half of the traffic is in writing the sums, which this leaves out.
    *figure = 2 * more / (trial_splits * trial_side * trial_side);
    return slowest_answer;
}

double ProductTimes::of_tiles(std::size_t kernel, std::int64_t blocks, std::int64_t depth) const {
    const auto with = [&](std::size_t count) {
        const double* const times = &seconds_.at((kernel * most_blocks + count - 1) * depths.size());
        const double along = static_cast<double>(depth - depths[0]) / (depths[1] - depths[0]);
        return std::lerp(times[0], std::max(times[0], times[1]), along);
    };
    if (blocks <= std::int64_t{most_blocks})
        return with(static_cast<std::size_t>(blocks));
    // Further blocks come without the cost of a launch.
    return with(most_blocks) + static_cast<double>(blocks - std::int64_t{most_blocks}) *
                                   std::max(with(most_blocks) - with(2), with(most_blocks) / 3) / 2;
}

double ProductTimes::of_partial_sums(std::int64_t count) const {
    return seconds_.end()[-2] + seconds_.back() * static_cast<double>(count);
}

} // namespace tintype::gpu
