#include "backends/platform/amd_gpus.h"

#include "backends/platform/graphics.h"
#include "backends/platform/linux/sysfs.h"
#include "backends/platform/system_files.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <fstream>
#include <map>

#include <unistd.h>

namespace tintype::amd {
namespace {

struct Chip {
    std::string_view target;
    std::string_view products; ///< For a card that libdrm's list of names lacks.
    bool integrated = false;
};

constexpr Chip chips[] = {
    {"gfx803", "RX 400 or 500 series"},
    {"gfx900", "RX Vega"},
    {"gfx902", "Vega Graphics", true},
    {"gfx906", "VII"},
    {"gfx909", "Vega Graphics", true},
    {"gfx90c", "Vega Graphics", true},
    {"gfx1010", "RX 5600 or 5700"},
    {"gfx1011", "Pro V520"},
    {"gfx1012", "RX 5300 or 5500"},
    {"gfx1030", "RX 6800 or 6900"},
    {"gfx1031", "RX 6700 or 6750"},
    {"gfx1032", "RX 6600, 6650 or 6700S"},
    {"gfx1033", "Van Gogh Graphics", true},
    {"gfx1034", "RX 6400 or 6500"},
    {"gfx1035", "660M or 680M", true},
    {"gfx1036", "610M", true},
    {"gfx1100", "RX 7900"},
    {"gfx1101", "RX 7700 or 7800"},
    {"gfx1102", "RX 7600 or 7700S"},
    {"gfx1103", "740M, 760M or 780M", true},
    {"gfx1150", "880M or 890M", true},
    {"gfx1151", "8050S or 8060S", true},
    {"gfx1152", "840M or 860M", true},
    {"gfx1153", "820M", true},
    {"gfx1200", "RX 9060"},
    {"gfx1201", "RX 9070"},
};

/// Graphics cores whose version is not their target's.
struct Core {
    std::uint64_t version, target_version;
};

constexpr Core renumbered_cores[] = {
    {90001, 90000},   {90100, 90002},   {90201, 90004},   {90202, 90002},   {90300, 90012},   {90400, 90006},
    {90401, 90008},   {90402, 90010},   {90403, 90402},   {100110, 100100}, {100101, 100102}, {100102, 100101},
    {100104, 100103}, {100301, 100303}, {100302, 100301}, {100303, 100305}, {100304, 100302}, {100305, 100304},
    {100307, 100306}, {110001, 110003}, {110003, 110001}, {110004, 110003},
};

using Properties = std::map<std::string, std::uint64_t>;

Properties read_properties(const std::filesystem::path& file) {
    Properties properties;
    std::ifstream stream(file);
    for (std::string key; stream >> key;)
        stream >> properties[key];
    return properties;
}

/// Cards of one chip differ only in their revision.
std::string listed_name(std::uint64_t device, std::uint64_t revision) {
    const std::string start = std::format("{:04X},\t{:02X},\t", device, revision);
    std::ifstream list(graphics::system_root() / "usr/share/libdrm/amdgpu.ids");
    for (std::string line; std::getline(list, line);)
        if (line.starts_with(start))
            return line.substr(start.size());
    return {};
}

std::string discovered_target(const std::filesystem::path& attributes) {
    const std::filesystem::path core = attributes / "ip_discovery/die/0/GC/0";
    const std::uint64_t version =
        read_number(core / "major") * 10000 + read_number(core / "minor") * 100 + read_number(core / "revision");
    const auto* renamed = std::ranges::find(renumbered_cores, version, &Core::version);
    return target_name(renamed != std::end(renumbered_cores) ? renamed->target_version : version);
}

void identify(Gpu& gpu) {
    if (gpu.target.empty())
        gpu.target = discovered_target(gpu.attributes);
    const auto* chip = std::ranges::find(chips, gpu.target, &Chip::target);
    const bool known = chip != std::end(chips);
    gpu.integrated = known ? chip->integrated : !is_present(gpu.attributes / "mem_info_vram_vendor");
    gpu.name = listed_name(gpu.device_id, read_number(gpu.attributes / "revision"));
    if (gpu.name.empty())
        gpu.name = std::format("AMD Radeon {}", known ? chip->products : "Graphics");
}

Gpu gpu_of(const std::filesystem::path& folder, Properties properties) {
    const std::filesystem::path root = graphics::system_root();
    const std::string render = std::format("renderD{}", properties["drm_render_minor"]);
    const std::uint64_t location = properties["location_id"];
    Gpu gpu{.node = static_cast<int>(std::strtol(folder.filename().c_str(), nullptr, 10)),
            .target = target_name(properties["gfx_target_version"]),
            .pci_address =
                graphics::pci_address(properties["domain"], location >> 8 & 0xff, location >> 3 & 0x1f, location & 7),
            .unique_id = properties["unique_id"],
            .render_node = root / "dev/dri" / render,
            .attributes = root / "sys/class/drm" / render / "device"};
    gpu.vram_bytes = read_number(gpu.attributes / "mem_info_vram_total");
    if (gpu.vram_bytes == 0)
        gpu.vram_bytes = read_properties(folder / "mem_banks/0/properties")["size_in_bytes"];
    gpu.gtt_bytes = read_number(gpu.attributes / "mem_info_gtt_total");

    gpu.device_id = static_cast<unsigned>(properties["device_id"]);
    identify(gpu);
    return gpu;
}

} // namespace

std::vector<Gpu> compute_gpus() {
    std::vector<Gpu> gpus;
    for (const char* topology : {"sys/class/kfd/kfd/topology", "sys/devices/virtual/kfd/kfd/topology"}) {
        std::error_code ignored;
        // A processor has no SIMDs, and a GPU that a container hides has no readable properties.
        for (const auto& node :
             std::filesystem::directory_iterator(graphics::system_root() / topology / "nodes", ignored))
            if (Properties properties = read_properties(node.path() / "properties"); properties["simd_count"] > 0)
                gpus.push_back(gpu_of(node.path(), std::move(properties)));
        if (!gpus.empty())
            break;
    }
    std::ranges::sort(gpus, {}, &Gpu::node);
    return gpus;
}

Gpu display_gpu(const std::filesystem::path& attributes) {
    Gpu gpu{.attributes = attributes, .device_id = static_cast<unsigned>(read_number(attributes / "device"))};
    identify(gpu);
    return gpu;
}

std::filesystem::path compute_node() {
    return graphics::system_root() / "dev/kfd";
}

bool may_use(const std::filesystem::path& node) {
    return ::access(node.c_str(), R_OK | W_OK) == 0 &&
           std::filesystem::status(node).permissions() != std::filesystem::perms::none;
}

bool refuses_hip(const std::vector<Gpu>& gpus) {
    return !may_use(compute_node()) || std::ranges::any_of(gpus, [](const Gpu& gpu) {
        return is_present(gpu.render_node) && !may_use(gpu.render_node);
    });
}

std::string target_name(std::uint64_t version) {
    return version == 0 ? "" : std::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
}

} // namespace tintype::amd
