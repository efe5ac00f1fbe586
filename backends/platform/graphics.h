#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

/// What the system tells of its graphics cards and their drivers, without any driver being loaded.
namespace tintype::graphics {

/// Changes when a card, a driver, a permission or a variable that drivers read may have changed.
std::string fingerprint();
/// Changes whenever the computer starts or wakes.
std::string wake_id();

/// As in "0000:03:00.0".
std::string pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function);

/// The memory that belongs to the card at a PCI address alone, where its kernel driver tells.
std::optional<std::uint64_t> dedicated_bytes(std::string_view pci_address);

/// Of a file's size and time; the same for any file that is missing.
std::string stamp_of(const std::filesystem::path& file);

} // namespace tintype::graphics
