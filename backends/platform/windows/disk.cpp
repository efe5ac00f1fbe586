#include "backends/platform/disk.h"

#include "backends/platform/windows/win32.h"

#include <io.h>

namespace tintype::disk {

bool commit(int descriptor) {
    return ::FlushFileBuffers(reinterpret_cast<HANDLE>(::_get_osfhandle(descriptor))) ||
           ::GetLastError() == ERROR_INVALID_FUNCTION || ::GetLastError() == ERROR_NOT_SUPPORTED;
}

std::error_code last_error() {
    return {static_cast<int>(::GetLastError()), std::system_category()};
}

} // namespace tintype::disk
