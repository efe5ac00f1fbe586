#pragma once

#include "backends/platform/system.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace tintype {

/// Paths travel as UTF-8 in messages and settings, whatever the system's own encoding is.
inline std::string to_utf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

inline std::filesystem::path path_from_utf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

/// As std::filesystem::absolute, which in MinGW's library would put \\server\share on the current drive.
inline std::filesystem::path absolute_path(const std::filesystem::path& path) {
    const bool shared = this_system == System::windows && path.has_root_directory() && path.native().size() > 1 &&
                        path.native()[0] == path.native()[1];
    return path.empty() || shared ? path : std::filesystem::absolute(path);
}

} // namespace tintype
