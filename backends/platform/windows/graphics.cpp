#include "backends/platform/graphics.h"

#include "backends/platform/adapters.h"
#include "backends/platform/drivers.h"
#include "backends/platform/native.h"
#include "backends/platform/windows/win32.h"

#include <powrprof.h>

#include <array>
#include <format>

namespace tintype {

// The cards' drivers put all of these in System32, AMD's HIP runtime included.
std::vector<std::filesystem::path> drivers::libraries(Api api) {
    if (api == Api::hip)
        return {"amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"};
    return {api == Api::cuda ? "nvcuda.dll" : "vulkan-1.dll"};
}

std::vector<std::string> native::driver_facts() {
    std::vector<std::string> facts;
    for (const graphics::Adapter& card : graphics::adapters())
        facts.push_back(
            std::format("{} {} {} {}", card.name, card.pci_address, card.driver_version, card.problem_code));
    std::array<wchar_t, MAX_PATH> system{};
    ::GetSystemDirectoryW(system.data(), system.size());
    for (const drivers::Api api : {drivers::Api::cuda, drivers::Api::hip, drivers::Api::vulkan})
        for (const std::filesystem::path& library : drivers::libraries(api))
            facts.push_back(library.string() + ' ' + graphics::stamp_of(system.data() / library));
    return facts;
}

// "Shut down" only hibernates the kernel by default, and then counts as a sleep.
std::string graphics::wake_id() {
    DWORD starts = 0, size = sizeof starts;
    ::RegGetValueW(HKEY_LOCAL_MACHINE,
                   LR"(SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters)",
                   L"BootId", RRF_RT_REG_DWORD, nullptr, &starts, &size);
    ULONGLONG woken = 0;
    ::CallNtPowerInformation(LastWakeTime, nullptr, 0, &woken, sizeof woken);
    return std::format("{} {}", starts, woken);
}

std::optional<std::uint64_t> graphics::dedicated_bytes(std::string_view) {
    return std::nullopt;
}

} // namespace tintype
