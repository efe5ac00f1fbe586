#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

/// The computer that this process runs on. Inside a container, the container's limits count.
namespace tintype::host {

struct MemorySize {
    std::uint64_t total_bytes;
    std::uint64_t available_bytes; ///< Without swapping; cached files count as available.
};

std::string processor_name();
/// How many cores' worth of time the process may use, if that is rationed.
std::optional<int> core_quota();
MemorySize memory();
/// A hint for large arrays, which then take far fewer page faults and address translations.
void prefer_huge_pages(std::span<std::byte> bytes);
bool in_container();

} // namespace tintype::host
