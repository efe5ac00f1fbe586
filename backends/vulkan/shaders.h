#pragma once

#include <cstdint>
#include <span>

namespace tintype::vulkan {

/// The SPIR-V of each Shader, in that enum's order.
std::span<const std::span<const std::uint32_t>> shader_code();

} // namespace tintype::vulkan
