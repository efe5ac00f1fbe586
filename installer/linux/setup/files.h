#pragma once

#include <filesystem>
#include <string>

namespace tintype::setup {

/// Empty if it cannot be read.
std::string read_text(const std::filesystem::path& file);
/// Makes its folder too.
void write_text(const std::filesystem::path& file, std::string_view text);

} // namespace tintype::setup
