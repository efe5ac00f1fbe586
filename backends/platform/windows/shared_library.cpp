#include "backends/platform/shared_library.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "backends/platform/windows/win32.h"

#include <format>

namespace tintype {

SharedLibrary::SharedLibrary(const std::filesystem::path& path) : name_(to_utf8(path.filename())) {
    const DWORD places = LOAD_LIBRARY_SEARCH_SYSTEM32 | (path.has_parent_path() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    const std::filesystem::path with_backslashes = std::filesystem::path(path).make_preferred();
    handle_ = ::LoadLibraryExW(with_backslashes.c_str(), nullptr, places);
    if (const DWORD error = ::GetLastError(); handle_ == nullptr)
        throw failure(std::format("{}, or a library that it needs, cannot be loaded: {}.", to_utf8(with_backslashes),
                                  win32::error_text(error)),
                      "Install Tintype again.");
}

std::filesystem::path SharedLibrary::file_with(const char*) const {
    return win32::module_file(static_cast<HMODULE>(handle_));
}

void* SharedLibrary::find(const char* name) const {
    return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name));
}

} // namespace tintype
