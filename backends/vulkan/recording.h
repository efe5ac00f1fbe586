#pragma once

#include "backends/vulkan/pipelines.h"

namespace tintype::vulkan {

/// Runs that are as long as they can be without passing `most_flops`, which only a single dispatch may do.
std::vector<std::span<const Dispatch>> submissions_of(std::span<const Dispatch> dispatches, double most_flops);

/// Dispatches recorded once, with a barrier only where one touches what an earlier one wrote or is still reading.
class VulkanRecording final : public Recording {
public:
    /// No submission holds much more than `submission_flops`, so that none meets the system's watchdog.
    VulkanRecording(const Gpu& gpu, Pipelines& pipelines, std::span<const Dispatch> dispatches,
                    double submission_flops);

    void submit() const;

private:
    void record(VkCommandBuffer commands, const Pipelines& pipelines, std::span<const Dispatch> dispatches) const;
    VkDescriptorSet describe(const Pipelines& pipelines, const Dispatch& dispatch) const;

    const Gpu& gpu_;
    Owned<VkDescriptorPool> descriptors_;
    std::vector<Owned<VkCommandBuffer>> submissions_;
};

} // namespace tintype::vulkan
