#pragma once

#include <filesystem>
#include <string_view>

/// Where this installation keeps its parts. All of them are found from the running program, never from PATH.
namespace tintype::install {

std::string_view version();
std::filesystem::path worker();
std::filesystem::path backend(std::string_view name);
std::filesystem::path assets();
std::filesystem::path starter_model();

} // namespace tintype::install
