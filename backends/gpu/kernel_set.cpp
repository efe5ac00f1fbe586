#include "backends/gpu/kernel_set.h"

#include <format>

namespace tintype::gpu {

KernelSet::KernelSet(const Driver& driver, Stream stream, DType type)
    : activations(type), module(load_module(driver, driver.kernel_image(type))), card(driver.card()) {
    const Runtime& runtime = driver.runtime();
    Address address = 0;
    std::size_t size = 0;
    driver.check(runtime.find_global(&address, &size, module.get(), "kernel_traits"));
    driver.check(runtime.copy_to_host(&traits, address, sizeof traits, stream));
    driver.check(runtime.finish_stream(stream));

    const auto find = [&](const std::string& name) { return find_kernel(driver, module.get(), name); };
    const auto add = [&](auto& kernels, const auto& tile, const std::string& name, int warps, int shared_bytes) {
        if (shared_bytes > card.shared_bytes_per_block)
            return;
        auto& kernel = kernels.emplace_back(tile, find_kernel(driver, module.get(), name, shared_bytes),
                                            warps * traits.warp_size, 0);
        driver.check(runtime.resident_blocks(&kernel.resident_blocks, kernel.function, kernel.threads,
                                             static_cast<std::size_t>(shared_bytes)));
        kernel.resident_blocks = std::max(kernel.resident_blocks, 1); // HIP's estimate can be 0 for a kernel that fits.
    };

    const Driver::Tiles tiles = driver.tiles(activations);
    for (const ProductTile& t : tiles.products)
        add(products, t, std::format("product_{}_{}_{}_{}", t.rows, t.cols, t.depth, t.row_warps),
            t.row_warps * t.col_warps, t.shared_bytes(traits.async_copies != 0, 9));
    for (const AttentionTile& t : tiles.attentions)
        if (t.steps == 1 || traits.async_copies != 0)
            add(attentions, t,
                std::format("attention_{}_{}_{}_{}_{}_{:d}", t.slice_width, t.slices, t.warp_rows, t.keys, t.steps,
                            t.biased),
                t.row_warps * t.slices, t.shared_bytes());
    add_partial_sums = find("add_partial_sums");
    group_statistics = find("group_statistics");
    group_norm = find("group_norm");
    row_norm = find("row_norm");
    long_row_norm = find("long_row_norm");
    rope = find("rope");
    pointwise = find("pointwise");
    prepare_values = find("prepare_values");
    prepare_vectors = find("prepare_vectors");
    fold_filter = find("fold_filter");
    if (activations == DType::f16) {
        own = driver.own_kernels(traits);
        winograd_filter = find("winograd_filter");
        winograd_spread = find("winograd_spread");
        winograd_gather = find("winograd_gather");
        expand_part = find("expand_part");
        patch_values = find("patch_values");
        patch_tiles = find("patch_tiles");
        rescale_part = find("rescale_part");
    }
}

} // namespace tintype::gpu
