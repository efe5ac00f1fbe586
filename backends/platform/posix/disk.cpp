#include "backends/platform/disk.h"

#include <cerrno>

#include <unistd.h>

namespace tintype::disk {

bool commit(int descriptor) {
    return ::fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
}

std::error_code last_error() {
    return {errno, std::generic_category()};
}

} // namespace tintype::disk
