#include "backends/platform/host.h"

#include "backends/platform/error.h"
#include "backends/platform/macos/sysctl.h"

#include <algorithm>

#include <mach/mach.h>

namespace tintype::host {

std::string processor_name() {
    const std::string name = native::sysctl_text("machdep.cpu.brand_string");
    return name.empty() ? "Processor" : name;
}

std::optional<int> core_quota() {
    return std::nullopt;
}

MemorySize memory() {
    static const mach_port_t computer = ::mach_host_self(); // Each call would add a reference to the port.
    vm_statistics64_data_t pages{};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (::host_statistics64(computer, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) != KERN_SUCCESS)
        throw failure("The size of this computer's memory cannot be read.");
    // What Activity Monitor calls used: the apps', the wired and the compressed.
    const std::uint64_t used_pages = std::uint64_t{pages.internal_page_count} + pages.wire_count +
                                     pages.compressor_page_count - pages.purgeable_count;
    const auto total = native::sysctl_value<std::uint64_t>("hw.memsize");
    return {total, total - std::min<std::uint64_t>(total, used_pages * vm_kernel_page_size)};
}

void prefer_huge_pages(std::span<std::byte>) {}

bool in_container() {
    return false;
}

} // namespace tintype::host
