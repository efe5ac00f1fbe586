#pragma once

#include <filesystem>
#include <string_view>

/// Where this installation keeps its parts. All of them are found from the running program, never from PATH.
namespace tintype::install {

std::string_view version();
std::filesystem::path worker();
std::filesystem::path backend(std::string_view name);
/// Other makers' libraries that come with it.
std::filesystem::path libraries();
std::filesystem::path assets();
std::filesystem::path starter_model();

/// For what can be made again: under TINTYPE_HOME if that is set, else in the user's cache. It may not exist yet.
std::filesystem::path cache();

} // namespace tintype::install
