#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace tintype::graphics {

enum class Vendor : std::uint16_t { amd = 0x1002, nvidia = 0x10de, intel = 0x8086 };

/// A graphics card as the system shows it, with or without a driver. Any fact may be missing.
struct Adapter {
    Vendor vendor{};
    unsigned device_id = 0;
    std::string pci_address;
    std::string name;
    std::string target; ///< AMD's only, as in "gfx1032".
    bool integrated = false;
    bool driven = false; ///< Whether a kernel driver has taken it.
    std::string kernel_driver;

    // On Windows:
    std::string driver_version;
    unsigned problem_code = 0; ///< Device Manager's, such as 22 for a card that is disabled.

    // On Linux:
    int compute_node = -1;                      ///< In KFD's topology.
    std::filesystem::path render_node;          ///< In dev, where it may be missing.
    std::vector<std::filesystem::path> folders; ///< The ways to it in sys.

    /// A file of that name in one of its folders; empty if there is none.
    std::filesystem::path attribute(std::string_view file) const;
    /// For want of a better name: "NVIDIA graphics 2684". It stays without one if it is another vendor's.
    void identify_by_numbers();
};

/// Those of the three vendors, on Linux from KFD's topology, DRM and the PCI bus together. It wakes no card.
std::vector<Adapter> adapters();

} // namespace tintype::graphics
