#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// What the shared files of the platform layer ask of each system's folder. Nothing else includes this.
namespace tintype::native {

/// The running program's file.
std::filesystem::path program();
/// Where the user's programs keep their caches, as Qt has it. Empty if the user has no such place.
std::filesystem::path user_caches();
/// In any order. One of them changes when a card, a driver or a permission may have changed.
std::vector<std::string> driver_facts();

} // namespace tintype::native
