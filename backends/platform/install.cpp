#include "backends/platform/install.h"

#include <array>
#include <cstdlib>
#include <string>

namespace tintype::install {
namespace {

std::filesystem::path prefix() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

} // namespace

std::string_view version() {
    return TINTYPE_VERSION;
}

std::filesystem::path worker() {
    return prefix() / "bin" / "tintype-worker";
}

std::filesystem::path backend(std::string_view name) {
    return prefix() / TINTYPE_PLUGIN_DIR / (std::string(name) + TINTYPE_MODULE_SUFFIX);
}

std::filesystem::path assets() {
    return prefix() / TINTYPE_ASSET_DIR;
}

std::filesystem::path starter_model() {
    return assets() / "starter" / "model";
}

std::filesystem::path cache() {
    constexpr std::array<std::array<const char*, 2>, 3> places{
        {{"TINTYPE_HOME", "cache"}, {"XDG_CACHE_HOME", "tintype"}, {"HOME", ".cache/tintype"}}};
    for (const auto& [variable, folder] : places)
        if (const char* base = std::getenv(variable); base != nullptr && *base != 0)
            return std::filesystem::path(base) / folder;
    return prefix() / "cache";
}

} // namespace tintype::install
