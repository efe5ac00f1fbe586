#include "backends/gpu/tile_choice.h"

#include <limits>

namespace tintype::gpu {
namespace {

constexpr int max_splits = 16;

/// How long the busiest multiprocessor works, in the time of one multiply-add. The constants were fitted to timings of
/// every tile and split on the layers of a UNet and a VAE; the choices come within 2% of the best.
double estimated_cost(const KernelSet& kernels, const ProductArguments& p, const ProductChoice& choice) {
    constexpr double operand_cost = 100; // Of bringing one value from memory to the matrix unit.
    constexpr double barrier_depth = 19; // A tile's barrier costs as much as this much more depth.
    constexpr double lone_warp_loss = 0.35;
    constexpr double start_and_end_depth = 540;
    constexpr double second_launch_cost = 2e5;
    constexpr double partial_sum_cost = 1100;

    const ProductTile& tile = choice.kernel->tile;
    const int multiprocessors = kernels.card.multiprocessors;
    const std::int64_t blocks = divide_up(tiles_of(p, tile) * choice.splits * corners_of(p), multiprocessors);
    const std::int64_t depth = divide_up(p.taps * divide_up(p.inputs, split_depth), choice.splits) * split_depth;
    const std::int64_t warps =
        std::min<std::int64_t>(blocks, choice.kernel->resident_blocks) * tile.row_warps * tile.col_warps;
    const double area = tile.rows * tile.cols;

    const double per_depth = area * (1 + barrier_depth / tile.depth) + operand_cost * (tile.rows + tile.cols);
    double cost = static_cast<double>(blocks * depth) * per_depth * (1 + lone_warp_loss / static_cast<double>(warps));
    cost += static_cast<double>(divide_up(blocks, choice.kernel->resident_blocks)) * area * start_and_end_depth;
    if (choice.splits > 1)
        cost += second_launch_cost + partial_sum_cost * choice.splits * p.rows * p.outputs / multiprocessors;
    return cost;
}

} // namespace

ProductChoice choose_product(const KernelSet& kernels, const ProductArguments& product) {
    const std::int64_t chunks = product.taps * divide_up(product.inputs, split_depth);
    const std::int64_t most_splits =
        product.gated != 0 || product.taps == folded_taps ? 1 : std::min<std::int64_t>(max_splits, chunks);
    ProductChoice best{};
    double least = std::numeric_limits<double>::infinity();
    for (const TiledKernel<ProductTile>& kernel : kernels.products) {
        for (int splits = 1; splits <= most_splits; ++splits) {
            if (const double cost = estimated_cost(kernels, product, {&kernel, splits}); cost < least) {
                least = cost;
                best = {&kernel, splits};
            }
        }
    }
    return best;
}

// Of the narrowest tiles that hold a head, the largest that still keeps most multiprocessors busy, each with a second
// block to work on while the first takes its softmax.
const TiledKernel<AttentionTile>& choose_attention(const KernelSet& kernels, int head_size, int queries,
                                                   int heads_in_batch, bool biased) {
    const auto leaves_idle = [&](const TiledKernel<AttentionTile>& kernel) {
        return kernel.resident_blocks < 2 ||
               divide_up(queries, kernel.tile.rows()) * heads_in_batch < kernels.card.multiprocessors * 3 / 4;
    };
    const TiledKernel<AttentionTile>* best = nullptr;
    for (const TiledKernel<AttentionTile>& kernel : kernels.attentions) {
        if (kernel.tile.width() < head_size || (biased && !kernel.tile.biased))
            continue;
        const bool finer = best != nullptr && kernel.tile.width() == best->tile.width() &&
                           kernel.tile.rows() < best->tile.rows() && !kernel.tile.biased && leaves_idle(*best);
        if (best == nullptr || finer)
            best = &kernel;
    }
    if (best == nullptr)
        throw failure("attention: no kernel for heads of this size fits the card's shared memory.");
    return *best;
}

} // namespace tintype::gpu
