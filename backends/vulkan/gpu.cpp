#include "backends/vulkan/gpu.h"

#include "backends/platform/host.h"

#include <format>

namespace tintype::vulkan {
namespace {

constexpr VkPipelineStageFlags copy_stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags work_stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | copy_stage;

} // namespace

Gpu::Gpu(std::size_t adapter_index, std::size_t tier_index)
    : adapter(list_adapters(vk).at(adapter_index)), arithmetic(adapter.tiers.at(tier_index)), device_(create_device()),
      compute_(std::make_unique<CommandQueue>(*this, adapter.compute_queue, work_stages)),
      transfer_(std::make_unique<CommandQueue>(*this, adapter.transfer_queue,
                                               adapter.has_timelines ? copy_stage : work_stages)),
      device_types_{memory_type(MemoryKind::device, ~0U)}, own_bytes_(adapter.card_memory().own) {
    for (std::uint32_t type = 0; type < adapter.memory.memoryTypeCount; ++type)
        if (adapter.is_integrated() && device_types_.size() == 1 && heap_of(type) != heap_of(device_types_[0]) &&
            adapter.memory.memoryTypes[type].propertyFlags == mapped_memory)
            device_types_.push_back(type);
    used_when_empty_ = budget().used_bytes;
}

Owned<VkDevice> Gpu::create_device() const {
    std::vector<const char*> extensions;
    // A portability subset must be named if it is offered.
    for (const char* name : {"VK_KHR_portability_subset", VK_EXT_MEMORY_BUDGET_EXTENSION_NAME,
                             VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME})
        if (offers(adapter.extensions, name))
            extensions.push_back(name);

    VkPhysicalDeviceFeatures2 enabled{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    Features features;
    if (adapter.has_timelines) {
        features.timelines.timelineSemaphore = VK_TRUE;
        chain(enabled, features.timelines);
    }
    if (arithmetic != Arithmetic::f32) {
        features.half.shaderFloat16 = VK_TRUE;
        chain(enabled, features.half);
    }
    if (arithmetic == Arithmetic::matrix) {
        extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
        features.matrices.cooperativeMatrix = features.memory_model.vulkanMemoryModel = VK_TRUE;
        features.subgroup_control.subgroupSizeControl = features.subgroup_control.computeFullSubgroups = VK_TRUE;
        chain(enabled, features.matrices);
        chain(enabled, features.memory_model);
        chain(enabled, features.subgroup_control);
    }

    const std::array priorities{0.5F, 0.5F};
    std::vector<VkDeviceQueueCreateInfo> queues;
    for (const auto& [family, index] : {adapter.compute_queue, adapter.transfer_queue}) {
        if (queues.empty() || queues.back().queueFamilyIndex != family)
            queues.push_back({VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, priorities.data()});
        queues.back().queueCount = index + 1;
    }
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &enabled,
                                  .queueCreateInfoCount = static_cast<std::uint32_t>(queues.size()),
                                  .pQueueCreateInfos = queues.data(),
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice created = nullptr;
    check(vk.CreateDevice(adapter.handle, &info, nullptr, &created));
    return {created, [destroy = vk.DestroyDevice](VkDevice owned) { destroy(owned, nullptr); }};
}

std::uint32_t Gpu::memory_type(MemoryKind kind, std::uint32_t allowed) const {
    if (const auto type = memory_type_for(kind, {adapter.memory.memoryTypes, adapter.memory.memoryTypeCount}, allowed))
        return *type;
    throw failure("The Vulkan driver has no memory for buffers.", "Update the graphics card's driver.");
}

VkPhysicalDeviceMemoryBudgetPropertiesEXT Gpu::heap_figures() const {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT figures{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 asked{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &figures};
    if (offers(adapter.extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME))
        vk.GetPhysicalDeviceMemoryProperties2(adapter.handle, &asked);
    for (std::uint32_t heap = 0; heap < adapter.memory.memoryHeapCount; ++heap)
        if (figures.heapBudget[heap] == 0) // An eighth is left to the desktop.
            figures.heapBudget[heap] = adapter.memory.memoryHeaps[heap].size / 8 * 7;
    return figures;
}

MemoryUse Gpu::budget() const {
    const VkPhysicalDeviceMemoryBudgetPropertiesEXT figures = heap_figures();
    std::uint64_t used = 0;
    std::uint64_t allowed = 0;
    std::uint64_t pinned = 0; // In an integrated device's heaps, it takes room but is not the device's memory.
    for (const std::uint32_t type : device_types_) {
        const std::uint32_t heap = heap_of(type);
        used += figures.heapUsage[heap];
        allowed += figures.heapBudget[heap];
        pinned += heap == heap_of(memory_type(MemoryKind::pinned, ~0U)) ? pinned_bytes_ : 0;
    }
    used = std::max(used, used_when_empty_ + allocated_bytes_ + pinned);
    return {used - pinned, allowed - std::min(allowed, used)};
}

MemoryUse Gpu::memory_use() const {
    auto [used, available] = budget();
    if (adapter.is_integrated()) // Its heaps can promise more than the computer has.
        available = std::min(available, own_bytes_ - std::min(own_bytes_, used) + host::memory().available_bytes);
    // A software driver's figure is that of the whole computer.
    return {adapter.is_software() ? allocated_bytes_ : used - used_when_empty_, available};
}

VkDeviceMemory Gpu::allocate_memory(MemoryKind kind, const VkMemoryRequirements& needs) const {
    VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                              memory_type(kind, needs.memoryTypeBits)};
    // Some drivers grant more than they can lock, and fail only when it is used.
    if (kind == MemoryKind::pinned &&
        pinned_bytes_ + needs.size > heap_figures().heapBudget[heap_of(info.memoryTypeIndex)])
        check(VK_ERROR_OUT_OF_HOST_MEMORY);
    VkDeviceMemory memory = nullptr;
    VkResult result = vk.AllocateMemory(device(), &info, nullptr, &memory);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY && kind == MemoryKind::device && device_types_.size() > 1) {
        info.memoryTypeIndex = device_types_[1];
        result = vk.AllocateMemory(device(), &info, nullptr, &memory);
    }
    // To a driver every heap is the device's, and not all of them say that it was memory that they lacked.
    check(result < VK_SUCCESS && kind == MemoryKind::pinned && result != VK_ERROR_DEVICE_LOST
              ? VK_ERROR_OUT_OF_HOST_MEMORY
              : result);
    return memory;
}

std::unique_ptr<VulkanBuffer> Gpu::allocate(MemoryKind kind, std::uint64_t bytes) {
    if (bytes > adapter.max_buffer_bytes)
        throw Error(Error::Kind::out_of_memory,
                    std::format("This needs a buffer of {} MiB, and the driver allows at most {} MiB.", bytes >> 20,
                                adapter.max_buffer_bytes >> 20),
                    "Choose a smaller size.");
    const std::array families{adapter.compute_queue.family, adapter.transfer_queue.family};
    auto buffer = std::make_unique<VulkanBuffer>();
    buffer->handle =
        create(vk.CreateBuffer, vk.DestroyBuffer,
               {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                .size = (bytes + 15) / 16 * 16,
                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                         VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                .sharingMode = families[0] != families[1] ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
                .queueFamilyIndexCount = families.size(),
                .pQueueFamilyIndices = families.data()});
    VkMemoryRequirements needs{};
    vk.GetBufferMemoryRequirements(device(), buffer->handle.get(), &needs);
    VkDeviceMemory memory = allocate_memory(kind, needs);
    std::uint64_t& total = kind == MemoryKind::device ? allocated_bytes_ : pinned_bytes_;
    total += needs.size;
    buffer->memory = {memory, [this, &total, size = needs.size](VkDeviceMemory owned) {
                          vk.FreeMemory(device(), owned, nullptr);
                          total -= size;
                      }};

    check(vk.BindBufferMemory(device(), buffer->handle.get(), memory, 0));
    void* host = nullptr;
    if (kind == MemoryKind::pinned)
        check(vk.MapMemory(device(), memory, 0, VK_WHOLE_SIZE, 0, &host));
    buffer->host = static_cast<std::byte*>(host);
    return buffer;
}

} // namespace tintype::vulkan
