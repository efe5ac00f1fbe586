#include "backends/platform/host.h"

#include "backends/platform/error.h"
#include "backends/platform/windows/win32.h"

#include <algorithm>

namespace tintype::host {

std::string processor_name() {
    const std::string padded =
        win32::machine_setting(LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", L"ProcessorNameString");
    const std::size_t first = padded.find_first_not_of(' ');
    return first == std::string::npos ? "Processor" : padded.substr(first, padded.find_last_not_of(' ') + 1 - first);
}

std::optional<int> core_quota() {
    return std::nullopt;
}

// Windows promises no memory that neither the chips nor the page file could hold, whether or not it is touched.
MemorySize memory() {
    MEMORYSTATUSEX status{sizeof status};
    if (!::GlobalMemoryStatusEx(&status))
        throw failure("The size of this computer's memory cannot be read: " + win32::error_text() + '.');
    return {status.ullTotalPhys, std::min(status.ullAvailPhys, status.ullAvailPageFile)};
}

// Large pages take a privilege that users do not have.
void prefer_huge_pages(std::span<std::byte>) {}

bool in_container() {
    return false;
}

} // namespace tintype::host
