#include "backends/vulkan/adapter.h"

#include "backends/platform/graphics.h"
#include "backends/vulkan/dispatch.h"

#include <format>

namespace tintype::vulkan {
namespace {

/// The largest listed shape with f16 operands and f32 sums that divides our tiles.
std::optional<MatrixShape> best_shape(const Instance& vk, VkPhysicalDevice device, std::uint32_t subgroup_size) {
    const auto suits = [](std::uint32_t side) { return side == 8 || side == 16; };
    const VkCooperativeMatrixPropertiesKHR blank{VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    std::vector shapes = enumerate(blank, vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR, device);
    std::erase_if(shapes, [&](const auto& shape) {
        return shape.scope != VK_SCOPE_SUBGROUP_KHR || shape.AType != VK_COMPONENT_TYPE_FLOAT16_KHR ||
               shape.BType != VK_COMPONENT_TYPE_FLOAT16_KHR || shape.CType != VK_COMPONENT_TYPE_FLOAT32_KHR ||
               shape.ResultType != VK_COMPONENT_TYPE_FLOAT32_KHR || !suits(shape.MSize) || !suits(shape.NSize) ||
               !suits(shape.KSize);
    });
    if (shapes.empty())
        return std::nullopt;
    const auto largest =
        std::ranges::max(shapes, {}, [](const auto& shape) { return shape.MSize * shape.NSize * shape.KSize; });
    MatrixShape best{largest.MSize, largest.NSize, largest.KSize, subgroup_size, largest.NSize};
    for (const auto& shape : shapes)
        if (shape.MSize == best.rows && shape.KSize == best.depth)
            best.narrow_cols = std::min(best.narrow_cols, shape.NSize);
    return best;
}

DeviceKind kind_of(VkPhysicalDeviceType type) {
    if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        return DeviceKind::discrete;
    return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? DeviceKind::software : DeviceKind::integrated;
}

} // namespace

Adapter::Adapter(const Instance& vk, VkPhysicalDevice device)
    : handle(device),
      extensions(enumerate(VkExtensionProperties{}, vk.EnumerateDeviceExtensionProperties, device, nullptr)) {
    vk.GetPhysicalDeviceProperties(device, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_1) {
        lack = "Vulkan 1.1";
        return;
    }
    const bool modern = properties.apiVersion >= VK_API_VERSION_1_3;

    VkPhysicalDeviceProperties2 asked{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDeviceSubgroupProperties subgroup{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceMaintenance3Properties allocation{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    VkPhysicalDeviceVulkan13Properties newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    VkPhysicalDeviceFloatControlsProperties rounding{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    Features wanted;
    chain(asked, subgroup);
    chain(asked, allocation);
    chain(asked, answers.ids);
    if (properties.apiVersion >= VK_API_VERSION_1_2 || offers(extensions, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
        chain(asked, answers.driver);
    if (offers(extensions, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME))
        chain(asked, answers.bus.emplace(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT));
    if (properties.apiVersion >= VK_API_VERSION_1_2 || offers(extensions, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME))
        chain(features, wanted.half);
    if (properties.apiVersion >= VK_API_VERSION_1_2 || offers(extensions, VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME))
        chain(features, wanted.timelines);
    if (modern) {
        chain(asked, newer);
        chain(asked, rounding);
        chain(features, wanted.memory_model);
        chain(features, wanted.subgroup_control);
    }
    if (modern && offers(extensions, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
        chain(features, wanted.matrices);
    vk.GetPhysicalDeviceProperties2(device, &asked);
    vk.GetPhysicalDeviceFeatures2(device, &features);
    VkPhysicalDeviceMemoryProperties2 heaps{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
    vk.GetPhysicalDeviceMemoryProperties2(device, &heaps);
    memory = heaps.memoryProperties;

    // Some drivers choose a subgroup size for each shader, and only 1.3 tells how small.
    smallest_subgroup = modern ? newer.minSubgroupSize : std::min(subgroup.subgroupSize, 8U);
    max_buffer_bytes =
        std::min(allocation.maxMemoryAllocationSize, modern ? newer.maxBufferSize : std::uint64_t{1} << 30);

    const std::vector families =
        enumerate(VkQueueFamilyProperties{}, vk.GetPhysicalDeviceQueueFamilyProperties, device);
    const std::optional family = compute_family(families);
    const VkPhysicalDeviceLimits& limits = properties.limits;
    if (!family)
        lack = "a compute queue";
    else if (subgroup.subgroupSize < 8 || (subgroup.supportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT) == 0)
        lack = "shuffles in subgroups of 8 or more";
    else if (limits.maxComputeWorkGroupInvocations < light_threads ||
             limits.maxComputeWorkGroupSize[0] < light_threads ||
             limits.maxPerStageDescriptorStorageBuffers < Dispatch::max_bindings)
        lack = "workgroups of 256 threads with 7 buffers";
    if (!family || !lack.empty())
        return;
    has_timelines = wanted.timelines.timelineSemaphore != 0;
    compute_queue = {*family, 0};
    transfer_queue = has_timelines ? transfer_place(families, *family) : compute_queue;

    if ((wanted.half.shaderFloat16 & wanted.matrices.cooperativeMatrix & wanted.memory_model.vulkanMemoryModel &
         wanted.subgroup_control.subgroupSizeControl & wanted.subgroup_control.computeFullSubgroups &
         rounding.shaderRoundingModeRTEFloat16) != 0 &&
        (newer.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
        (subgroup.supportedOperations & VK_SUBGROUP_FEATURE_VOTE_BIT) != 0)
        matrix = best_shape(vk, device, std::clamp(32U, newer.minSubgroupSize, newer.maxSubgroupSize));
    if (matrix)
        tiers.push_back(Arithmetic::matrix);
    if (wanted.half.shaderFloat16 != 0)
        tiers.push_back(Arithmetic::packed);
    tiers.push_back(Arithmetic::f32);
}

bool Adapter::is_integrated() const {
    return kind_of(properties.deviceType) == DeviceKind::integrated;
}

CardMemory Adapter::card_memory() const {
    return memory_of({memory.memoryHeaps, memory.memoryHeapCount}, is_integrated(),
                     graphics::dedicated_bytes(identity_of(answers).pci_address.view()));
}

std::uint64_t Adapter::device_memory_bytes() const {
    const auto [own, shared] = card_memory();
    return own + shared;
}

DeviceInfo Adapter::describe() const {
    struct Words {
        const char* name;
        const char* how;
        int f16_sum_terms;
    };
    constexpr std::array<Words, 3> words{
        {{"matrix", "on its matrix units", 0}, {"packed", "in packed f16", lane_tile_depth}, {"f32", "in f32", 0}}};

    const auto [own, shared] = card_memory();
    DeviceInfo info{{properties.deviceName}, kind_of(properties.deviceType), own, shared, identity_of(answers)};
    info.driver = {answers.driver.driverID != 0
                       ? std::format("{} {}", answers.driver.driverName, answers.driver.driverInfo)
                       : std::format("version {:#x}", properties.driverVersion)};
    info.driver_rank = rank_of(answers.driver.driverID);
    for (const Arithmetic tier : tiers) {
        const Words& row = words.at(static_cast<std::size_t>(tier));
        info.tiers.at(info.tier_count++) = {{row.name}, DType::f16, row.f16_sum_terms, DType::bf16, {row.how}};
    }
    if (tiers.empty())
        info.reason = {std::format("Its driver lacks {}. A newer one may have it.", lack)};
    return info;
}

std::vector<Adapter> list_adapters(const Instance& vk) {
    std::vector<Adapter> adapters;
    for (VkPhysicalDevice device : enumerate(VkPhysicalDevice{}, vk.EnumeratePhysicalDevices, vk.handle.get()))
        adapters.emplace_back(vk, device);
    return adapters;
}

} // namespace tintype::vulkan
