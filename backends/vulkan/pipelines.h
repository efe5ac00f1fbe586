#pragma once

#include "backends/platform/cache_file.h"
#include "backends/vulkan/dispatch.h"
#include "backends/vulkan/gpu.h"

#include <map>

namespace tintype::vulkan {

/// Compiles kernels when they are first needed, and keeps the driver's work on disk. Sizes are push constants, so a
/// new size of picture compiles nothing.
class Pipelines {
public:
    explicit Pipelines(const Gpu& gpu);

    /// Compiles those that are new, side by side.
    void prepare(std::span<const Kernel> kernels);
    VkPipeline at(const Kernel& kernel) const { return pipelines_.at(kernel).get(); }

    VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
    VkPipelineLayout layout() const { return layout_.get(); }

private:
    Owned<VkPipeline> compile(const Kernel& kernel) const;
    void save();

    const Gpu& gpu_;
    CacheFile file_;
    Owned<VkPipelineCache> cache_;
    Owned<VkDescriptorSetLayout> set_layout_;
    Owned<VkPipelineLayout> layout_;
    std::map<Kernel, Owned<VkPipeline>> pipelines_;
    std::size_t saved_bytes_ = 0;
};

} // namespace tintype::vulkan
