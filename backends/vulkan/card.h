#pragma once

#include "backends/api/identity.h"

#include <vulkan/vulkan_core.h>

// Which card a physical device is, and which memory and queues it has, from what its driver answered.

namespace tintype::vulkan {

struct DriverAnswers {
    VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    std::optional<VkPhysicalDevicePCIBusInfoPropertiesEXT> bus;
};

inline CardIdentity identity_of(const DriverAnswers& answers) {
    if (answers.driver.driverID == VK_DRIVER_ID_MOLTENVK) // It can give two GPUs one identifier, and lists none twice.
        return {};
    CardIdentity identity{.uuid = {identifier_text(answers.ids.deviceUUID)}};
    if (answers.ids.deviceLUIDValid != 0)
        identity.luid = {identifier_text(answers.ids.deviceLUID)};
    if (const auto& bus = answers.bus)
        identity.pci_address = {graphics::pci_address(bus->pciDomain, bus->pciBus, bus->pciDevice, bus->pciFunction)};
    return identity;
}

constexpr int rank_of(VkDriverId driver) {
    switch (driver) {
    case VK_DRIVER_ID_AMD_OPEN_SOURCE: // After RADV.
    case VK_DRIVER_ID_MESA_NVK:        // After NVIDIA's own.
        return 1;
    case VK_DRIVER_ID_AMD_PROPRIETARY:
        return 2;
    case VK_DRIVER_ID_MESA_DOZEN: // A layer over Direct3D.
        return 3;
    default:
        return 0;
    }
}

struct CardMemory {
    std::uint64_t own, shared;
};

/// An integrated device's heaps say little: RADV calls two thirds of all that it can reach device-local, and a lone
/// heap is all the computer's. `dedicated` is the kernel's figure, where it has one.
inline CardMemory memory_of(std::span<const VkMemoryHeap> heaps, bool integrated,
                            std::optional<std::uint64_t> dedicated) {
    std::uint64_t local = 0;
    std::uint64_t other = 0;
    for (const VkMemoryHeap& heap : heaps) {
        std::uint64_t& largest = (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0 ? local : other;
        largest = std::max(largest, heap.size);
    }
    if (!integrated)
        return {local, 0};
    const std::uint64_t own = std::min(dedicated.value_or(other > 0 ? local : 0), local + other);
    return {own, local + other - own};
}

constexpr VkMemoryPropertyFlags mapped_memory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

/// The best of the types whose bits are `allowed`. Drivers list those with the fewest extra properties first.
/// Pinned memory is the computer's wherever there is such a type, and not the card's seen through its BAR. It is cached
/// if it can be, since the host reads other memory very slowly.
inline std::optional<std::uint32_t> memory_type_for(MemoryKind kind, std::span<const VkMemoryType> types,
                                                    std::uint32_t allowed) {
    struct Wish {
        MemoryKind kind;
        VkMemoryPropertyFlags with, without;
    };
    constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    constexpr VkMemoryPropertyFlags cached = mapped_memory | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    constexpr std::array wishes{
        Wish{MemoryKind::device, local, 0},      Wish{MemoryKind::device, 0, 0},
        Wish{MemoryKind::pinned, cached, local}, Wish{MemoryKind::pinned, mapped_memory, local},
        Wish{MemoryKind::pinned, cached, 0},     Wish{MemoryKind::pinned, mapped_memory, 0},
    };
    for (const Wish& wish : wishes)
        for (std::uint32_t type = 0; type < types.size(); ++type)
            if (wish.kind == kind && (allowed >> type & 1U) != 0 &&
                (types[type].propertyFlags & (wish.with | wish.without)) == wish.with)
                return type;
    return std::nullopt;
}

struct QueuePlace {
    std::uint32_t family = 0, index = 0;

    bool operator==(const QueuePlace&) const = default;
};

/// One for compute alone, if there is one: long work there does not hold up the desktop.
inline std::optional<std::uint32_t> compute_family(std::span<const VkQueueFamilyProperties> families) {
    std::optional<std::uint32_t> found;
    for (std::uint32_t i = 0; i < families.size(); ++i) {
        const VkQueueFlags flags = families[i].queueFlags;
        if ((flags & VK_QUEUE_COMPUTE_BIT) != 0 && (!found || (flags & VK_QUEUE_GRAPHICS_BIT) == 0))
            found = i;
    }
    return found;
}

/// Where copies go, if arithmetic goes to the first queue of the family `compute`. A family for copies alone stands for
/// a DMA engine, and is best. Those for video can copy too, but are not meant for it.
inline QueuePlace transfer_place(std::span<const VkQueueFamilyProperties> families, std::uint32_t compute) {
    constexpr VkQueueFlags incidental = VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT;
    for (std::uint32_t i = 0; i < families.size(); ++i)
        if ((families[i].queueFlags & ~incidental) == VK_QUEUE_TRANSFER_BIT)
            return {i, 0};
    if (families[compute].queueCount > 1)
        return {compute, 1};
    for (std::uint32_t i = 0; i < families.size(); ++i)
        if (i != compute && (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0)
            return {i, 0};
    return {compute, 0};
}

} // namespace tintype::vulkan
