#pragma once

#include "backends/platform/shared_library.h"

#include <cstdint>
#include <optional>
#include <vector>

/// The libraries through which the backends reach graphics cards.
namespace tintype::drivers {

enum class Api : std::uint8_t { cuda, hip, vulkan };

/// In the order in which they are tried: the newest first.
std::vector<std::filesystem::path> libraries(Api api);
/// The first of them that loads.
std::optional<SharedLibrary> open(Api api);

} // namespace tintype::drivers
