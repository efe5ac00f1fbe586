#pragma once

#include "backends/vulkan/gpu.h"

#include <filesystem>

namespace tintype::vulkan {

/// Bytes that are slow to make again, kept for one device, driver, tier and set of shaders. Losing them costs only
/// time, so nothing here fails.
class CacheFile {
public:
    CacheFile(const Gpu& gpu, std::string_view extension);

    /// Empty if there is no file, or it is damaged.
    std::string read() const;
    void write(std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

} // namespace tintype::vulkan
