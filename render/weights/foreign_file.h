#pragma once

#include "backends/platform/error.h"

#include <filesystem>
#include <string_view>

namespace tintype {

/// Says what a file that is not in the safetensors format is instead, and how to get the model that was meant.
Error foreign_file(const std::filesystem::path& file, std::string_view content);

Error damaged(const std::filesystem::path& file, std::string_view reason);

} // namespace tintype
