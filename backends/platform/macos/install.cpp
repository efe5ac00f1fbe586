#include "backends/platform/native.h"
#include "backends/platform/variables.h"

#include <cstdint>

#include <mach-o/dyld.h>

namespace tintype::native {

// The loader's path may lead through a link, as when the command line is linked into /usr/local/bin.
std::filesystem::path program() {
    std::uint32_t size = 0;
    ::_NSGetExecutablePath(nullptr, &size);
    std::vector<char> path(size);
    ::_NSGetExecutablePath(path.data(), &size);
    return std::filesystem::canonical(path.data());
}

std::filesystem::path user_caches() {
    const std::filesystem::path home = variables::get("HOME");
    return home.empty() ? home : home / "Library/Caches";
}

} // namespace tintype::native
