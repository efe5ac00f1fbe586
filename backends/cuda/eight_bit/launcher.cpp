#include "backends/cuda/eight_bit/launcher.h"

#include "backends/cuda/eight_bit/arguments.h"
#include "backends/gpu/tile_choice.h"

extern "C" const std::byte tintype_cuda_kernels_eight_bit[];

namespace tintype::cuda {
namespace {

/// A weight has one layout, so both operands are rounded anew in each run. For fewer that does not pay.
constexpr int least_outputs = 512;

struct EightBitModule {
    EightBitModule(const gpu::Driver& driver, bool async_copies)
        : module(gpu::load_module(driver, tintype_cuda_kernels_eight_bit)),
          round_rows(find_kernel(driver, module.get(), "round_rows")),
          large(
              find_kernel(driver, module.get(), "large_product", eight_bit::large_tile.shared_bytes(async_copies, 1))),
          small(find_kernel(driver, module.get(), "small_product",
                            eight_bit::small_tile.shared_bytes(async_copies, 1))) {}

    gpu::Owned<gpu::Module> module;
    gpu::Function round_rows, large, small;
};

class EightBitKernels final : public gpu::OwnKernels {
public:
    EightBitKernels(const gpu::Driver& driver, const gpu::KernelTraits& traits)
        : driver_(driver), multiprocessors_(driver.card().multiprocessors), warp_size_(traits.warp_size),
          async_copies_(traits.async_copies != 0) {}

    std::optional<gpu::Lowered> product(const gpu::ProductArguments& p, bool rough) override {
        using namespace eight_bit;
        if (!rough || p.outputs << p.gated < least_outputs || p.inputs % run_values != 0 || p.inputs > max_inputs)
            return {};
        const EightBitModule& kernels = module_ ? *module_ : module_.emplace(driver_, async_copies_);
        const std::int64_t rows = p.rows + (p.outputs << p.gated);
        const auto row_bytes = static_cast<std::uint64_t>(p.inputs);
        const RoundingArguments rounding{p.x,    p.weight, p.partial_sums, p.partial_sums + rows * row_bytes,
                                         p.rows, p.inputs};
        const int warps = std::clamp(p.inputs / run_values / 2, 1, rounding_warps);

        ProductArguments rounded{p, rounding.scales};
        rounded.p.x = {rounding.bytes, p.inputs / gpu::vector_bytes};
        rounded.p.weight = {rounding.bytes + p.rows * row_bytes, p.inputs / gpu::vector_bytes};
        rounded.p.inputs /= 2;
        const bool fills_card = tiles_of(p, large_tile) >= std::int64_t{3} * multiprocessors_ / 2;
        const gpu::ProductTile& tile = fills_card ? large_tile : small_tile;
        return {{{{kernels.round_rows, {rows, 1, 1}, warps * warp_size_, rounding},
                  {fills_card ? kernels.large : kernels.small,
                   {tiles_of(p, tile), 1, 1},
                   tile.row_warps * tile.col_warps * warp_size_,
                   rounded,
                   tile.shared_bytes(async_copies_, 1)}},
                 rows * (row_bytes + sizeof(float))}};
    }

private:
    const gpu::Driver& driver_;
    int multiprocessors_, warp_size_;
    bool async_copies_;
    std::optional<EightBitModule> module_; ///< Loaded when first needed.
};

} // namespace

std::unique_ptr<gpu::OwnKernels> eight_bit_kernels(const gpu::Driver& driver, const gpu::KernelTraits& traits) {
    return std::make_unique<EightBitKernels>(driver, traits);
}

} // namespace tintype::cuda
