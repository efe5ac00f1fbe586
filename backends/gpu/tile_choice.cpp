#include "backends/gpu/tile_choice.h"

#include <limits>

namespace tintype::gpu {
namespace {

constexpr int max_splits = 16;
/// The trials end plainly, which takes less time than writing partial sums.
constexpr double split_handicap = 1.06;

/// A product of fewer multiply-adds is over too soon for its tile to matter. So the test of a device times nothing.
constexpr double least_timed_work = 1e8;
static_assert(Winograd::trifling_flops >= 2 * least_timed_work, "Else the choice of a method would time the card.");

/// The square tile that every vendor has, with a sum that is split while there are idle multiprocessors.
ProductChoice choose_untimed(const KernelSet& kernels, const ProductArguments& p) {
    constexpr int side = 64, least_chunks = 4;
    const auto& kernel = *std::ranges::find(kernels.products, std::pair(side, side),
                                            [](const auto& each) { return std::pair(each.tile.rows, each.tile.cols); });
    const std::int64_t splits =
        std::min(kernels.card.multiprocessors / tiles_of(p, kernel.tile), chunks_of(p) / least_chunks);
    return {&kernel, std::clamp(static_cast<int>(splits), 1, most_splits(p))};
}

/// With its seconds.
std::pair<ProductChoice, double> choose_timed(const KernelSet& kernels, const ProductTimes& seconds,
                                              const ProductArguments& p) {
    ProductChoice best{};
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t index = 0; index < kernels.products.size(); ++index) {
        const std::int64_t tiles = tiles_of(p, kernels.products[index].tile) * layers_in(p);
        for (int splits = 1; splits <= most_splits(p); ++splits) {
            double time = seconds.of_tiles(index, divide_up(tiles * splits, kernels.card.multiprocessors),
                                           divide_up(chunks_of(p), splits) * split_depth);
            if (splits > 1)
                time = split_handicap * (time + seconds.of_partial_sums(std::int64_t{splits} * p.rows * p.outputs));
            if (time < least) {
                least = time;
                best = {&kernels.products[index], splits};
            }
            if (tiles * splits >= std::int64_t{2} * kernels.card.multiprocessors) // More would only cost scratch.
                break;
        }
    }
    return {best, least};
}

} // namespace

int most_splits(const ProductArguments& p) {
    return p.gated != 0 || layers_in(p) > 1 ? 1 : static_cast<int>(std::min<std::int64_t>(max_splits, chunks_of(p)));
}

ProductChoice choose_product(const KernelSet& kernels, const TimesOnDemand& times, const ProductArguments& p) {
    if (1.0 * p.rows * p.outputs * p.inputs * p.taps * (1 + p.further_layers) < least_timed_work)
        return choose_untimed(kernels, p);
    return choose_timed(kernels, times(), p).first;
}

bool winograd_pays(const KernelSet& kernels, const ProductTimes& times, const Winograd& winograd,
                   const ProductArguments& direct, const ProductArguments& first_part) {
    const double launch = times.of_partial_sums(0);
    return winograd.pays({choose_timed(kernels, times, direct).second, choose_timed(kernels, times, first_part).second,
                          launch, times.of_partial_sums(1) - launch});
}

Launch product_launch(const KernelSet& kernels, const TiledKernel<ProductTile>& kernel, const ProductArguments& p) {
    return {kernel.function,
            {tiles_of(p, kernel.tile), p.splits, layers_in(p)},
            kernel.threads,
            p,
            kernel.tile.shared_bytes(kernels.traits.async_copies != 0, p.taps)};
}

Launch adding_launch(Function add_partial_sums, const ProductArguments& p) {
    return {add_partial_sums,
            {divide_up(std::int64_t{p.rows} * p.outputs / vector_width, light_threads), 1, 1},
            light_threads,
            p};
}

// Those of a last wave that would leave half the card idle. A tile that is large enough to stay efficient is also
// halved to give each multiprocessor a second block.
int tiles_to_halve(const KernelSet& kernels, const AttentionTile& tile, int tiles) {
    const int last_wave = tiles % kernels.card.multiprocessors;
    const bool pays =
        2 * last_wave <= kernels.card.multiprocessors || (last_wave == tiles && tile.halved().can_be_halved());
    return tile.can_be_halved() && pays ? last_wave : 0;
}

// Of the narrowest tiles that hold a head, the first that still keeps most multiprocessors busy, each with a second
// block to work on while the first takes its softmax. A tile made for a prompt has the warps of two blocks, and
// serves only if it holds all the keys.
const TiledKernel<AttentionTile>& choose_attention(const KernelSet& kernels, const AttentionArguments& p,
                                                   int heads_in_batch, bool biased) {
    const auto leaves_idle = [&](const TiledKernel<AttentionTile>& kernel) {
        return (kernel.resident_blocks < 2 && kernel.tile.keys != prompt_keys) ||
               divide_up(p.queries, kernel.tile.rows()) * heads_in_batch < kernels.card.multiprocessors * 3 / 4;
    };
    const TiledKernel<AttentionTile>* best = nullptr;
    for (const TiledKernel<AttentionTile>& kernel : kernels.attentions) {
        const AttentionTile& tile = kernel.tile;
        if (tile.width() < p.head_size || (biased && !tile.biased) ||
            (tile.keys == prompt_keys && p.keys > prompt_keys))
            continue;
        const bool finer = best != nullptr && tile.width() == best->tile.width() && tile.rows() < best->tile.rows() &&
                           !tile.biased && leaves_idle(*best);
        if (best == nullptr || finer)
            best = &kernel;
    }
    if (best == nullptr)
        throw failure("attention: no kernel for heads of this size fits the card's shared memory.");
    return *best;
}

} // namespace tintype::gpu
