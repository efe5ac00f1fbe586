#pragma once

#include "installer/linux/setup/installation.h"

namespace tintype::setup {

/// The menu entry, its icon, and the command in ~/.local/bin unless another program has that name there.
void add_to_desktop(const Installation& installation, const std::filesystem::path& home);
void remove_from_desktop(const Installation& installation, const std::filesystem::path& home);

} // namespace tintype::setup
