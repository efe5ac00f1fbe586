#pragma once

#include "render/devices/overview.h"

namespace tintype::doctor {

enum class Software : std::uint8_t { amd_vulkan, intel_vulkan, nvidia_driver, hip_runtime, recent_hip_runtime };

/// How to install it on this distribution, by ID and ID_LIKE in os-release. An unknown one gets words and no command.
Advice advice_to_install(Software software, std::string problem);

} // namespace tintype::doctor
