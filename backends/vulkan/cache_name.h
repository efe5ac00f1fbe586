#pragma once

#include "backends/vulkan/gpu.h"

namespace tintype::vulkan {

/// For a file that serves one device, driver, tier and set of shaders.
std::string cache_name(const Gpu& gpu);

} // namespace tintype::vulkan
