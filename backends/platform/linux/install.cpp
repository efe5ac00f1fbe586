#include "backends/platform/native.h"
#include "backends/platform/variables.h"

namespace tintype::native {

std::filesystem::path program() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

std::filesystem::path user_caches() {
    if (std::string caches = variables::get("XDG_CACHE_HOME"); !caches.empty())
        return caches;
    const std::filesystem::path home = variables::get("HOME");
    return home.empty() ? home : home / ".cache";
}

} // namespace tintype::native
