#pragma once

#include "backends/api/plugin.h"
#include "backends/vulkan/adapter.h"
#include "backends/vulkan/queue.h"

namespace tintype::vulkan {

struct VulkanBuffer : Buffer {
    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> handle;
};

/// A logical device in one tier, with its queues and memory.
class Gpu {
public:
    Gpu(std::size_t adapter_index, std::size_t tier_index);
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    VkDevice device() const { return device_.get(); }

    template <class Handle, class Info>
    Owned<Handle> create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                         void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) const {
        Handle handle = nullptr;
        check(make(device(), &info, nullptr, &handle));
        return {handle, [destroy, owner = device()](Handle owned) { destroy(owner, owned, nullptr); }};
    }

    /// One allocation each: the engine asks for few and large ones.
    std::unique_ptr<VulkanBuffer> allocate(MemoryKind kind, std::uint64_t bytes);
    MemoryUse memory_use() const;

    CommandQueue& queue(Queue which) const { return which == Queue::compute ? *compute_ : *transfer_; }

    const Instance vk;
    const Adapter adapter;
    const Arithmetic arithmetic;

private:
    Owned<VkDevice> create_device() const;
    std::uint32_t memory_type(MemoryKind kind, std::uint32_t allowed) const;
    /// The driver's figures for each heap, or without those, no use and a cautious budget.
    VkPhysicalDeviceMemoryBudgetPropertiesEXT heap_figures() const;
    MemoryUse budget() const;
    VkDeviceMemory allocate_memory(MemoryKind kind, const VkMemoryRequirements& needs) const;
    std::uint32_t heap_of(std::uint32_t type) const { return adapter.memory.memoryTypes[type].heapIndex; }

    Owned<VkDevice> device_;
    std::unique_ptr<CommandQueue> compute_, transfer_;
    /// The memory types for ops' buffers, best first. An integrated device goes on into the computer's memory.
    std::vector<std::uint32_t> device_types_;
    std::uint64_t own_bytes_;
    std::uint64_t used_when_empty_ = 0;
    std::uint64_t allocated_bytes_ = 0;
    std::uint64_t pinned_bytes_ = 0;
};

} // namespace tintype::vulkan
