#include "backends/platform/shared_library.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"

#include <format>

#include <dlfcn.h>

namespace tintype {

SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : name_(to_utf8(path.filename())), handle_(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr)
        throw failure(::dlerror());
}

void* SharedLibrary::symbol(const char* name) const {
    void* address = ::dlsym(handle_, name);
    if (address == nullptr)
        throw failure(std::format("{} is too old: it lacks {}.", name_, name));
    return address;
}

} // namespace tintype
