#include "backends/vulkan/cache_name.h"

#include "backends/platform/install.h"
#include "backends/vulkan/shaders.h"

#include <format>

namespace tintype::vulkan {

std::string cache_name(const Gpu& gpu) {
    const std::hash<std::string_view> hash_of;
    const VkPhysicalDeviceProperties& device = gpu.adapter.properties;
    std::string key = std::format("{} {} {}", install::version(), device.deviceName, device.driverVersion);
    key.append(std::begin(device.pipelineCacheUUID), std::end(device.pipelineCacheUUID));
    for (const std::span<const std::uint32_t> code : shader_code())
        key += std::to_string(hash_of({reinterpret_cast<const char*>(code.data()), code.size_bytes()}));
    return std::format("{:04x}-{:04x}-{}-{:016x}", device.vendorID, device.deviceID, static_cast<int>(gpu.arithmetic),
                       hash_of(key));
}

} // namespace tintype::vulkan
