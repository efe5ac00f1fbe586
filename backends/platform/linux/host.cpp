#include "backends/platform/host.h"

#include "backends/platform/error.h"
#include "backends/platform/linux/sysfs.h"
#include "backends/platform/system_files.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <memory>

#include <sys/mman.h>

namespace tintype::host {
namespace {

/// What follows the key on the first line that starts with it.
std::optional<std::string> field(const char* file, std::string_view key) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);)
        if (line.starts_with(key))
            return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
    return std::nullopt;
}

std::optional<std::uint64_t> number(const char* file, std::string_view key = {}) {
    const std::string text = field(file, key).value_or("");
    std::uint64_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc())
        return std::nullopt;
    return value;
}

} // namespace

std::string processor_name() {
    return field("/proc/cpuinfo", "model name").value_or("Processor");
}

std::optional<int> core_quota() {
    int quota = 0;
    int period = 0;
    if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) || period <= 0)
        return std::nullopt;
    return std::max(1, quota / period);
}

MemorySize memory() {
    const auto total_kib = number("/proc/meminfo", "MemTotal:");
    const auto available_kib = number("/proc/meminfo", "MemAvailable:");
    if (!total_kib || !available_kib)
        throw failure("The size of this computer's memory cannot be read from /proc/meminfo.");
    MemorySize size{*total_kib * 1024, *available_kib * 1024};
    if (const auto limit = number("/sys/fs/cgroup/memory.max")) {
        const std::uint64_t used = number("/sys/fs/cgroup/memory.stat", "anon ").value_or(0);
        size.total_bytes = std::min(size.total_bytes, *limit);
        size.available_bytes = std::min(size.available_bytes, *limit - std::min(used, *limit));
    }
    return size;
}

void prefer_huge_pages(std::span<std::byte> bytes) {
    constexpr std::size_t page = std::size_t{2} << 20;
    void* start = bytes.data();
    std::size_t size = bytes.size();
    if (std::align(page, page, start, size))
        ::madvise(start, size - size % page, MADV_HUGEPAGE);
}

bool in_container() {
    const std::filesystem::path root = graphics::system_root();
    return is_present(root / ".dockerenv") || is_present(root / "run/.containerenv");
}

} // namespace tintype::host
