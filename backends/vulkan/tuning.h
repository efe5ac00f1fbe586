#pragma once

#include "backends/vulkan/pipelines.h"
#include "backends/vulkan/product.h"

namespace tintype::vulkan {

/// How fast this very device is with each tile. Vulkan tells nothing of a device's size, so it is timed when it is
/// first opened, and the figures are kept on disk. Choices then follow from the figures: a new size times nothing.
class Tuning {
public:
    Tuning(Gpu& gpu, Pipelines& pipelines, Pacing pacing);

    ProductChoice choose(const Op& op) const;
    const MatrixLanes& lanes() const { return figures_.lanes; }
    /// Work that takes about a tenth of a second, where systems reset a driver after two.
    double submission_flops() const { return share_of(pacing_) * unpaced_flops(); }

private:
    static constexpr std::array<std::uint32_t, 13> workgroup_counts{16,  32,  64,  96,  128, 144, 192,
                                                                    256, 272, 384, 400, 528, 768};
    static constexpr std::array<std::uint32_t, 2> depths{256, 2048};
    using Times = std::array<double, workgroup_counts.size()>;

    /// In seconds.
    struct Figures {
        std::array<std::array<Times, depths.size()>, max_product_tiles> products;
        double adding;          ///< To end the smallest split product,
        double adding_each_sum; ///< and for each partial sum more.
        double flops_per_second;
        MatrixLanes lanes; ///< No time, but found out with them.
    };

    double unpaced_flops() const { return 0.1 * figures_.flops_per_second; }
    /// Gives the slowest answer, as TimingsFile asks.
    double measure(Gpu& gpu, Pipelines& pipelines);
    double seconds(const Op& op, std::size_t tile_index, std::uint32_t splits) const;
    /// With its seconds.
    std::pair<ProductChoice, double> best_tile(const Op& op) const;

    Pacing pacing_;
    std::vector<ProductTile> tiles_;
    ProductTile wide_tile_;
    Figures figures_{};
};

} // namespace tintype::vulkan
