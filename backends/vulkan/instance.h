#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace tintype::vulkan {

// clang-format off
#define TINTYPE_VULKAN_FUNCTIONS(X) \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) \
    X(GetPhysicalDeviceMemoryProperties2) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR) \
    X(CreateDevice) X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit) X(DeviceWaitIdle) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) \
    X(CreateFence) X(DestroyFence) X(ResetFences) X(GetFenceStatus) X(WaitForFences) \
    X(CreateSemaphore) X(DestroySemaphore) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdPipelineBarrier) X(CmdCopyBuffer) X(CmdFillBuffer) \
    X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdPushConstants) X(CmdDispatch) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateDescriptorPool) X(DestroyDescriptorPool) \
    X(AllocateDescriptorSets) X(UpdateDescriptorSets) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateComputePipelines) X(DestroyPipeline) \
    X(CreatePipelineCache) X(DestroyPipelineCache) X(GetPipelineCacheData)
// clang-format on

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// Throws the error that a failed result stands for.
void check(VkResult result);

/// Vulkan's way of asking for a list: once for its length, then for its entries.
template <class Entry, class Function, class... Arguments>
std::vector<Entry> enumerate(const Entry& blank, Function function, Arguments... arguments) {
    std::uint32_t count = 0;
    function(arguments..., &count, nullptr);
    std::vector<Entry> entries(count, blank);
    function(arguments..., &count, entries.data());
    entries.resize(count);
    return entries;
}

bool offers(std::span<const VkExtensionProperties> extensions, std::string_view name);

/// The system's Vulkan loader, found at run time, and an instance of it. Throws NoDriver.
struct Instance {
    Instance();

    Owned<VkInstance> handle;
#define TINTYPE_MEMBER(name) PFN_vk##name name = nullptr;
    TINTYPE_VULKAN_FUNCTIONS(TINTYPE_MEMBER)
#undef TINTYPE_MEMBER
};

} // namespace tintype::vulkan
