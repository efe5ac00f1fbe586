#pragma once

#include "backends/platform/amd_gpus.h"

// What only Linux shows of its graphics cards, for its own files here and for its doctor.

namespace tintype::graphics {

/// Where `sys` and `dev` are: the root, unless TINTYPE_SYSROOT names another folder.
std::filesystem::path system_root();

} // namespace tintype::graphics

namespace tintype::amd {

/// The name, target and kind of a card that the compute driver does not know, from its folder in sys. The target is
/// empty unless the kernel has read the card's table of IP blocks.
Gpu display_gpu(const std::filesystem::path& attributes);

std::filesystem::path compute_node();

/// From major * 10000 + minor * 100 + stepping; empty for 0.
std::string target_name(std::uint64_t version);

} // namespace tintype::amd
