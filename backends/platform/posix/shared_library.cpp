#include "backends/platform/shared_library.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"

#include <dlfcn.h>

namespace tintype {

SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : name_(to_utf8(path.filename())), handle_(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr)
        throw failure(::dlerror());
}

std::filesystem::path SharedLibrary::file_with(const char* name) const {
    Dl_info place{};
    return ::dladdr(find(name), &place) != 0 ? std::filesystem::weakly_canonical(place.dli_fname) : "";
}

void* SharedLibrary::find(const char* name) const {
    return ::dlsym(handle_, name);
}

} // namespace tintype
