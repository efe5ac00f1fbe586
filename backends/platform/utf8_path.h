#pragma once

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

} // namespace tintype
