#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// AMD's GPUs as Linux describes them; other systems describe none. It needs no runtime and no permission.
namespace tintype::amd {

struct Gpu {
    int node = 0;       ///< In KFD's topology.
    std::string target; ///< As in "gfx1032". It is the real chip's, whatever HSA_OVERRIDE_GFX_VERSION says.
    std::string name;
    std::string pci_address;
    std::uint64_t unique_id = 0; ///< 0 if it has none.
    bool integrated = false;
    std::uint64_t vram_bytes = 0;
    std::uint64_t gtt_bytes = 0;       ///< How much of the computer's memory it can reach.
    std::filesystem::path render_node; ///< In dev.
    std::filesystem::path attributes;  ///< Its folder in sys.
    unsigned device_id = 0;
};

/// Those that the compute driver knows, in its order.
std::vector<Gpu> compute_gpus();

/// Whether this process may read and write a device's node. One that grants nothing to anyone is closed to root too.
bool may_use(const std::filesystem::path& node);
/// Whether the runtime would fail for lack of permission. One card's closed node stops it for all of them.
bool refuses_hip(const std::vector<Gpu>& gpus);

/// What no program holds, the desktop included.
std::optional<std::uint64_t> free_vram_bytes(const Gpu& gpu);

/// HSA_OVERRIDE_GFX_VERSION is hidden from the runtime unless this variable is 1.
constexpr const char* keep_override_variable = "TINTYPE_KEEP_GFX_OVERRIDE";
bool keeps_override();

} // namespace tintype::amd
