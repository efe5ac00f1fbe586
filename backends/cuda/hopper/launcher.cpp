#include "backends/cuda/hopper/launcher.h"

#include "backends/cuda/hopper/arguments.h"
#include "backends/gpu/tile_choice.h"

#include <format>

extern "C" const std::byte tintype_cuda_kernels_hopper[];

namespace tintype::cuda {
namespace {

using gpu::divide_up;

/// Of a tensor, after its first, along which values are adjacent.
struct Axis {
    std::int64_t size;
    std::int64_t stride; ///< In rows.
    int box;
};

class HopperKernels final : public gpu::OwnKernels {
public:
    HopperKernels(const gpu::Driver& driver, const DriverLibrary& library)
        : library_(library), multiprocessors_(driver.card().multiprocessors),
          module_(gpu::load_module(driver, tintype_cuda_kernels_hopper)) {
        const auto add = [&](auto& kernels, std::string_view name, auto tile, int size) {
            gpu::Function function = nullptr;
            driver.check(
                library.runtime.find_function(&function, module_.get(), std::format("{}_{}", name, size).c_str()));
            driver.allow_shared_memory(function, tile.shared_bytes());
            kernels.emplace_back(tile, function);
        };
#define TINTYPE_ADD_PRODUCT(cols) add(products_, "product", hopper::ProductTile{cols}, cols);
#define TINTYPE_ADD_ATTENTION(size) add(attentions_, "attention", hopper::AttentionTile{size}, size);
        TINTYPE_HOPPER_PRODUCT_COLS(TINTYPE_ADD_PRODUCT)
        TINTYPE_HOPPER_HEAD_SIZES(TINTYPE_ADD_ATTENTION)
    }

    std::optional<gpu::Launch> product(const gpu::ProductArguments& p) const override {
        constexpr int rows = hopper::ProductTile::rows, run = hopper::run_outputs;
        const auto tiles_of = [&](int cols) { return divide_up(p.rows, rows) * divide_up(p.outputs, cols >> p.gated); };
        // A deep sum for few tiles is better split, which only the shared kernel does.
        constexpr int shallow = 512;
        if (p.taps > 1 || p.rows < rows || p.outputs % run != 0 ||
            (3 * tiles_of(rows) < multiprocessors_ && p.inputs > shallow))
            return {};
        const auto cost_of = [&](const auto& kernel) {
            constexpr int fixed = 48; // What a tile costs beyond its columns, chiefly for reading x.
            const int cols = kernel.first.cols;
            return std::pair((cols >> p.gated) % run != 0,
                             divide_up(tiles_of(cols), multiprocessors_) * (cols + fixed));
        };
        const auto& [tile, function] = *std::ranges::min_element(products_, {}, cost_of);

        // Row 8 t + 2 j + e of a run goes to line 8 j + 2 t + e.
        const Axis runs{(p.outputs << p.gated) / run, run, (tile.cols >> p.gated) / run};
        const hopper::ProductArguments arguments{map_of(p.x, p.inputs, {{p.rows, 1, rows}, {1, p.rows, 1}}),
                                                 map_of(p.weight, p.inputs, {{2, 1, 2}, {4, 8, 4}, {4, 2, 4}, runs}),
                                                 p};
        return gpu::Launch(function, {std::min<std::int64_t>(tiles_of(tile.cols), multiprocessors_), 1, 1},
                           hopper::ProductTile::threads, arguments, tile.shared_bytes());
    }

    std::optional<gpu::Launch> attention(const gpu::AttentionArguments& p, int heads, int batch) const override {
        using Tile = hopper::AttentionTile;
        const auto kernel =
            std::ranges::find(attentions_, p.head_size, [](const auto& each) { return each.first.head_size; });
        if (kernel == attentions_.end() || p.causal != 0 || p.queries < hopper::group_rows || p.keys < Tile::keys)
            return {};
        const auto tokens_of = [&](const gpu::Rows& rows, int head_count, int tokens, int box) {
            return map_of(rows, head_count * p.head_size, {{tokens, 1, box}, {batch, tokens, 1}});
        };
        const hopper::AttentionArguments arguments{tokens_of(p.q, heads, p.queries, Tile::rows),
                                                   tokens_of(p.k, heads / p.group, p.keys, Tile::keys),
                                                   tokens_of(p.v, heads / p.group, p.keys, Tile::keys), p};
        return gpu::Launch(kernel->second, {divide_up(p.queries, Tile::rows), heads, batch}, Tile::threads, arguments,
                           kernel->first.shared_bytes());
    }

private:
    /// Blank while the tensor has no memory.
    hopper::TensorMap map_of(const gpu::Rows& rows, int cols, std::initializer_list<Axis> axes) const {
        constexpr int f16 = 6, not_interleaved = 0, swizzled_by_128 = 3, promoted_to_128 = 2, zeros_outside = 0;
        std::vector<std::uint64_t> sizes{static_cast<std::uint64_t>(cols)}, strides;
        std::vector<std::uint32_t> box{hopper::line_values};
        for (const Axis& axis : axes) {
            sizes.push_back(static_cast<std::uint64_t>(axis.size));
            strides.push_back(static_cast<std::uint64_t>(axis.stride * rows.stride * gpu::vector_bytes));
            box.push_back(static_cast<std::uint32_t>(axis.box));
        }
        const std::vector<std::uint32_t> every_value(box.size(), 1);
        hopper::TensorMap map{};
        if (rows.address != 0)
            library_.check(library_.describe_tensor(&map, f16, static_cast<std::uint32_t>(box.size()), rows.address,
                                                    sizes.data(), strides.data(), box.data(), every_value.data(),
                                                    not_interleaved, swizzled_by_128, promoted_to_128, zeros_outside));
        return map;
    }

    const DriverLibrary& library_;
    int multiprocessors_;
    gpu::Owned<gpu::Module> module_;
    std::vector<std::pair<hopper::ProductTile, gpu::Function>> products_;
    std::vector<std::pair<hopper::AttentionTile, gpu::Function>> attentions_;
};

} // namespace

std::unique_ptr<gpu::OwnKernels> hopper_kernels(const gpu::Driver& driver, const DriverLibrary& library) {
    return std::make_unique<HopperKernels>(driver, library);
}

} // namespace tintype::cuda
