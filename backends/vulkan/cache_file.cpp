#include "backends/vulkan/cache_file.h"

#include "backends/platform/install.h"
#include "backends/vulkan/shaders.h"

#include <format>
#include <fstream>
#include <random>
#include <sstream>

namespace tintype::vulkan {
namespace {

constexpr int format_version = 1;

std::size_t hash_of(std::string_view bytes) {
    return std::hash<std::string_view>()(bytes);
}

// Drivers crash on a damaged pipeline cache, so each file starts with a hash of the rest.
std::string header_for(std::string_view bytes) {
    return std::format("tintype {} {:016x}\n", format_version, hash_of(bytes));
}

} // namespace

CacheFile::CacheFile(const Gpu& gpu, std::string_view extension) {
    const VkPhysicalDeviceProperties& device = gpu.adapter.properties;
    std::string key = std::format("{} {} {}", install::version(), device.deviceName, device.driverVersion);
    key.append(std::begin(device.pipelineCacheUUID), std::end(device.pipelineCacheUUID));
    for (const std::span<const std::uint32_t> code : shader_code())
        key += std::to_string(hash_of({reinterpret_cast<const char*>(code.data()), code.size_bytes()}));
    path_ = install::cache() / "vulkan" /
            std::format("{:04x}-{:04x}-{}-{:016x}.{}", device.vendorID, device.deviceID,
                        static_cast<int>(gpu.arithmetic), hash_of(key), extension);
}

std::string CacheFile::read() const {
    std::ostringstream stream;
    stream << std::ifstream(path_, std::ios::binary).rdbuf();
    const std::string content = std::move(stream).str();
    const std::string bytes = content.substr(content.find('\n') + 1);
    return content.starts_with(header_for(bytes)) ? bytes : std::string();
}

void CacheFile::write(std::string_view bytes) const {
    std::error_code ignored;
    std::filesystem::create_directories(path_.parent_path(), ignored);
    const std::filesystem::path staged = path_.parent_path() / std::format(".{:08x}", std::random_device()());
    if ((std::ofstream(staged, std::ios::binary) << header_for(bytes) << bytes).flush())
        std::filesystem::rename(staged, path_, ignored);
    std::filesystem::remove(staged, ignored);
}

} // namespace tintype::vulkan
