#pragma once

#include "backends/vulkan/card.h"
#include "backends/vulkan/instance.h"

#include <optional>
#include <utility>

namespace tintype::vulkan {

/// The tiers. All of them keep activations in f16; they differ in how they multiply.
enum class Arithmetic : std::uint8_t { matrix, packed, f32 };

struct MatrixShape {
    std::uint32_t rows, cols, depth;
    std::uint32_t subgroup_size; ///< Pinned in every pipeline that uses the matrices.
    std::uint32_t narrow_cols;   ///< The least that go with those rows and that depth.
};

/// The optional features that we use: first asked for, then switched on.
struct Features {
    VkPhysicalDeviceShaderFloat16Int8Features half{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
    VkPhysicalDeviceVulkanMemoryModelFeatures memory_model{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroup_control{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES};
};

template <class Head, class Link>
void chain(Head& head, Link& link) {
    link.pNext = std::exchange(head.pNext, &link);
}

/// A physical device, and what asking it revealed. Nothing is concluded from its name.
struct Adapter {
    Adapter(const Instance& vk, VkPhysicalDevice device);

    DeviceInfo describe() const;
    bool is_software() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
    bool is_integrated() const;
    CardMemory card_memory() const;
    std::uint64_t device_memory_bytes() const;

    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    DriverAnswers answers;
    std::vector<VkExtensionProperties> extensions;
    bool has_timelines = false; ///< Semaphores that count, without which the two queues are the same.
    QueuePlace compute_queue, transfer_queue;
    std::uint32_t smallest_subgroup = 0;
    /// The lesser of the limits on an allocation and on a buffer. That on a binding is in `properties`.
    std::uint64_t max_buffer_bytes = 0;
    std::optional<MatrixShape> matrix;
    std::vector<Arithmetic> tiers; ///< Fastest first; empty if it lacks something.
    std::string lack;
};

std::vector<Adapter> list_adapters(const Instance& vk);

} // namespace tintype::vulkan
