#pragma once

#include <system_error>

namespace tintype::disk {

/// Waits until what was written to an open file would outlast a power cut, as far as its disk can tell.
bool commit(int descriptor);
/// Why this thread's last call on a file failed.
std::error_code last_error();

} // namespace tintype::disk
