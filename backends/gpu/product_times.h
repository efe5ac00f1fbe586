#pragma once

#include "backends/gpu/kernel_set.h"

#include <functional>

namespace tintype::gpu {

/// How fast this very card is with each tile of the product. It is timed when a large product first needs it, which
/// takes about a tenth of a second, and the figures are kept on disk. So a new size times nothing.
class ProductTimes {
public:
    /// The seconds that these launches take, one after another.
    using Stopwatch = std::function<double(std::span<const Launch>)>;

    ProductTimes(Driver& driver, Stream stream, const KernelSet& kernels, const Stopwatch& stopwatch);

    /// Of one of the set's kernels, if the busiest multiprocessor has so many blocks, each with so many terms.
    double of_tiles(std::size_t kernel, std::int64_t blocks, std::int64_t depth) const;
    /// What a split product takes to write its partial sums and to add them up.
    double of_partial_sums(std::int64_t count) const;

private:
    class Trials;

    static constexpr std::size_t most_blocks = 4;
    static constexpr std::array<int, 2> depths{512, 2048};

    /// Gives the slowest answer, as TimingsFile asks.
    double measure(const Trials& trials, const KernelSet& kernels);

    /// By kernel, blocks and depth. Then come the least addition, and each further partial sum.
    std::vector<double> seconds_;
};

} // namespace tintype::gpu
