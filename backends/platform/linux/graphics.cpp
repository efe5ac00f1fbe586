#include "backends/platform/graphics.h"

#include "backends/platform/drivers.h"
#include "backends/platform/linux/sysfs.h"
#include "backends/platform/native.h"
#include "backends/platform/system_files.h"
#include "backends/platform/variables.h"

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <sstream>

namespace tintype {

std::vector<std::filesystem::path> drivers::libraries(Api api) {
    if (api != Api::hip)
        return {api == Api::cuda ? "libcuda.so.1" : "libvulkan.so.1"};
    std::vector<std::filesystem::path> runtimes;
    for (const int major : {7, 6, 5})
        for (const std::filesystem::path folder : {"", "/opt/rocm/lib", "/opt/rocm/hip/lib"})
            runtimes.push_back(folder / std::format("libamdhip64.so.{}", major));
    return runtimes;
}

std::vector<std::string> native::driver_facts() {
    // Installing or updating a driver touches one of these.
    constexpr std::array driver_places{"/etc/ld.so.cache", "/etc/vulkan/icd.d", "/usr/share/vulkan/icd.d",
                                       "/usr/local/share/vulkan/icd.d", "/opt/rocm/lib"};
    std::vector<std::string> facts{first_line("/proc/sys/kernel/osrelease"), first_line("/proc/driver/nvidia/version")};
    const auto add_place = [&](const std::string& place) { facts.push_back(place + ' ' + graphics::stamp_of(place)); };
    std::ranges::for_each(driver_places, add_place);
    std::istringstream folders(variables::get("LD_LIBRARY_PATH"));
    for (std::string folder; std::getline(folders, folder, ':');)
        add_place(folder);

    const std::filesystem::path root = graphics::system_root();
    const auto add_node = [&](const std::filesystem::path& node) {
        facts.push_back(std::format("{} {} {}", node.string(), amd::may_use(node),
                                    first_line(root / "sys/class/drm" / node.filename() / "device/modalias")));
    };
    add_node(amd::compute_node());
    std::ranges::for_each(entries_of(root / "dev/dri"), add_node);
    return facts;
}

std::filesystem::path graphics::system_root() {
    const std::string root = variables::get("TINTYPE_SYSROOT");
    return root.empty() ? "/" : root;
}

std::string graphics::wake_id() {
    return first_line("/proc/sys/kernel/random/boot_id") + ' ' +
           first_line(system_root() / "sys/power/suspend_stats/success");
}

std::optional<std::uint64_t> graphics::dedicated_bytes(std::string_view pci_address) {
    std::uint64_t bytes = 0;
    if (std::ifstream(system_root() / "sys/bus/pci/devices" / pci_address / "mem_info_vram_total") >> bytes)
        return bytes;
    return std::nullopt;
}

} // namespace tintype
