#include "backends/cuda/hopper/launcher.h"

#include "backends/cuda/hopper/arguments.h"
#include "backends/gpu/tile_choice.h"

#include <format>
#include <limits>

extern "C" const std::byte tintype_cuda_kernels_hopper[];

namespace tintype::cuda {
namespace {

using gpu::divide_up;

constexpr int f16 = 6, not_interleaved = 0, swizzled_by_128 = 3, promoted_to_128 = 2, zeros_outside = 0;

/// Of a tensor, after its first, along which values are adjacent.
struct Axis {
    std::int64_t size;
    std::int64_t stride; ///< In vectors.
    int box = 1;
};

/// In the time of one column of a tile over one line of terms. Only two chips run these kernels, and both alike.
std::int64_t cost_of(const gpu::ProductArguments& p, int cols, int multiprocessors) {
    constexpr int rows = hopper::ProductTile::rows;
    constexpr std::int64_t second_launch = 1200, sums_in_unit = 3000;
    const std::int64_t line = std::max(cols, (rows + cols) * 2 / 3) + 16; // A narrow tile waits for its copies.
    const std::int64_t task = divide_up(chunks_of(p), p.splits) * line + std::int64_t{4} * cols;
    const std::int64_t tasks = tiles_of(p, {rows, cols}) * p.splits * layers_in(p);
    return divide_up(tasks, multiprocessors) * task +
           (p.splits > 1 ? second_launch + std::int64_t{p.splits} * p.rows * p.outputs / sums_in_unit : 0);
}

class HopperKernels final : public gpu::OwnKernels {
public:
    HopperKernels(const gpu::Driver& driver, const DriverLibrary& library)
        : library_(library), multiprocessors_(driver.card().multiprocessors),
          module_(gpu::load_module(driver, tintype_cuda_kernels_hopper)),
          add_partial_sums_(find_kernel(driver, module_.get(), "add_partial_sums")) {
        const auto add = [&](auto& kernels, std::string_view name, auto tile, int size) {
            kernels.emplace_back(
                tile, find_kernel(driver, module_.get(), std::format("{}_{}", name, size), tile.shared_bytes()));
        };
#define TINTYPE_ADD_PRODUCT(cols) add(products_, "product", hopper::ProductTile{cols}, cols);
#define TINTYPE_ADD_ATTENTION(width) add(attentions_, "attention", hopper::AttentionTile{width}, width);
        TINTYPE_HOPPER_PRODUCT_COLS(TINTYPE_ADD_PRODUCT)
        TINTYPE_HOPPER_HEAD_WIDTHS(TINTYPE_ADD_ATTENTION)
    }

    // In f16 these are as fast as the shared kernel is in 8 bits, so they are never rough.
    std::optional<gpu::Lowered> product(const gpu::ProductArguments& whole, bool /*rough*/) override {
        constexpr int rows = hopper::ProductTile::rows, run = hopper::run_outputs;
        if (whole.rows < rows || whole.outputs % run != 0 || whole.upsample != 0)
            return {};
        const auto [kernel, p] = choose(whole);
        const auto& [tile, function] = *kernel;

        // Row 8 t + 2 j + e of a run goes to line 8 j + 2 t + e.
        const std::int64_t row = p.weight.stride;
        const Axis runs{(p.outputs << p.gated) * layers_in(p) / run, run * row, (tile.cols >> p.gated) / run};
        const hopper::ProductArguments arguments{
            p.taps > 1 ? pictures_of(p) : tokens_of(p.x, p.inputs, 1, p.rows, 1, rows),
            map_of(p.weight, p.taps * p.inputs, {{2, row, 2}, {4, 8 * row, 4}, {4, 2 * row, 4}, runs}), p};
        const std::int64_t tasks = tiles_of(p, {rows, tile.cols}) * p.splits * layers_in(p);
        gpu::Lowered lowered{{{function,
                               {std::min<std::int64_t>(tasks, multiprocessors_), 1, 1},
                               hopper::ProductTile::threads,
                               arguments,
                               tile.shared_bytes()}}};
        if (p.splits > 1) {
            lowered.launches.push_back(adding_launch(add_partial_sums_, p));
            lowered.scratch_bytes = sizeof(float) * p.splits * p.rows * p.outputs;
        }
        return lowered;
    }

    std::optional<gpu::Launch> attention(const gpu::AttentionArguments& p, int batch) const override {
        using Tile = hopper::AttentionTile;
        const auto kernel = std::ranges::find(attentions_, divide_up(p.head_size, gpu::fragment) * gpu::fragment,
                                              [](const auto& each) { return each.first.width; });
        if (kernel == attentions_.end() || p.causal != 0 || p.queries < hopper::group_rows || p.keys < Tile::keys)
            return {};
        const hopper::AttentionArguments arguments{
            tokens_of(p.q, p.head_size, p.heads, p.queries, batch, Tile::rows),
            tokens_of(p.k, p.head_size, p.heads / p.group, p.keys, batch, Tile::keys),
            tokens_of(p.v, p.head_size, p.heads / p.group, p.keys, batch, Tile::keys), p};
        return gpu::Launch(kernel->second, {divide_up(p.queries, Tile::rows), p.heads, batch}, Tile::threads, arguments,
                           kernel->first.shared_bytes());
    }

private:
    using ProductKernel = std::pair<hopper::ProductTile, gpu::Function>;

    std::pair<const ProductKernel*, gpu::ProductArguments> choose(gpu::ProductArguments p) const {
        std::pair best(&products_.front(), p);
        std::int64_t least = std::numeric_limits<std::int64_t>::max();
        for (const ProductKernel& kernel : products_) {
            const int cols = kernel.first.cols;
            if ((cols >> p.gated) % hopper::run_outputs != 0)
                continue;
            const std::int64_t to_fill = divide_up(multiprocessors_, tiles_of(p, {hopper::ProductTile::rows, cols}));
            for (p.splits = 1; p.splits <= std::min<std::int64_t>(most_splits(p), to_fill); ++p.splits) {
                if (const std::int64_t cost = cost_of(p, cols, multiprocessors_); cost < least) {
                    least = cost;
                    best = {&kernel, p};
                }
            }
        }
        return best;
    }

    /// These three are blank while the tensor has no memory.
    hopper::TensorMap map_of(const gpu::Rows& rows, int cols, std::initializer_list<Axis> axes) const {
        if (rows.address == 0)
            return {};
        std::vector<std::uint64_t> sizes{static_cast<std::uint64_t>(cols)}, strides;
        std::vector<std::uint32_t> box{hopper::line_values};
        for (const Axis& axis : axes) {
            sizes.push_back(static_cast<std::uint64_t>(axis.size));
            strides.push_back(static_cast<std::uint64_t>(axis.stride * gpu::vector_bytes));
            box.push_back(static_cast<std::uint32_t>(axis.box));
        }
        const std::vector<std::uint32_t> every_value(box.size(), 1);
        hopper::TensorMap map{};
        library_.check(library_.describe_tensor(&map, f16, static_cast<std::uint32_t>(box.size()), rows.address,
                                                sizes.data(), strides.data(), box.data(), every_value.data(),
                                                not_interleaved, swizzled_by_128, promoted_to_128, zeros_outside));
        return map;
    }

    hopper::TensorMap tokens_of(const gpu::Rows& rows, int head_size, int heads, int tokens, int batch, int box) const {
        return map_of(rows, head_size,
                      {{heads, head_size / gpu::vector_width},
                       {tokens, rows.stride, box},
                       {batch, std::int64_t{tokens} * rows.stride}});
    }

    /// The corners say where the first tap lies for the first and the last output pixel, from those of the picture.
    hopper::TensorMap pictures_of(const gpu::ProductArguments& p) const {
        const auto wide = [](auto... numbers) { return std::array{static_cast<std::uint64_t>(numbers)...}; };
        const std::int64_t pixel = std::int64_t{p.x.stride} * gpu::vector_bytes;
        const std::array sizes = wide(p.inputs, p.width, p.height, p.rows / (p.out_height * p.out_width));
        const std::array strides = wide(pixel, pixel * p.width, pixel * p.width * p.height);
        const auto last = [&](int side, int out_side) { return (out_side - 1) * p.stride - p.pad - (side - 1); };
        const std::array lower{-p.pad, -p.pad}, upper{last(p.width, p.out_width), last(p.height, p.out_height)};
        const auto step = static_cast<std::uint32_t>(p.stride);
        const std::array steps{1U, step, step, 1U};
        hopper::TensorMap map{};
        if (p.x.address != 0)
            library_.check(library_.describe_pictures(&map, f16, sizes.size(), p.x.address, sizes.data(),
                                                      strides.data(), lower.data(), upper.data(), hopper::line_values,
                                                      hopper::ProductTile::rows, steps.data(), not_interleaved,
                                                      swizzled_by_128, promoted_to_128, zeros_outside));
        return map;
    }

    const DriverLibrary& library_;
    int multiprocessors_;
    gpu::Owned<gpu::Module> module_;
    gpu::Function add_partial_sums_;
    std::vector<ProductKernel> products_;
    std::vector<std::pair<hopper::AttentionTile, gpu::Function>> attentions_;
};

} // namespace

std::unique_ptr<gpu::OwnKernels> hopper_kernels(const gpu::Driver& driver, const DriverLibrary& library) {
    return std::make_unique<HopperKernels>(driver, library);
}

} // namespace tintype::cuda
