#pragma once

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"

#include <QDir>
#include <QString>

#include <filesystem>
#include <string>
#include <string_view>

namespace tintype {

inline QString to_qt(std::string_view utf8) {
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}

/// With Qt's slashes on every system, so that equal paths give equal text.
inline QString path_to_qt(const std::filesystem::path& path) {
    return QDir::fromNativeSeparators(to_qt(to_utf8(path)));
}

inline std::filesystem::path path_from_qt(const QString& text) {
    return path_from_utf8(text.toStdString());
}

inline std::string in_quotes(std::string_view text) {
    return '"' + std::string(text) + '"';
}

inline std::string quoted_path(const std::filesystem::path& path) {
    return in_quotes(to_utf8(std::filesystem::path(path).make_preferred()));
}

/// What happened and, on a line of its own, what to do about it.
inline std::string with_fix(const Error& error) {
    return error.what() + (error.fix().empty() ? "" : '\n' + error.fix());
}

} // namespace tintype
