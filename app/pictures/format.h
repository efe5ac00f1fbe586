#pragma once

#include <QString>

#include <array>
#include <optional>

namespace tintype {

enum class PictureFormat { png, jpeg, webp };

struct PictureFormatRow {
    PictureFormat format;
    const char* label;
    const char* extension;
};

/// The first row of a format has the extension that Tintype gives its files.
inline constexpr std::array picture_formats{
    PictureFormatRow{PictureFormat::png, "PNG", "png"},
    PictureFormatRow{PictureFormat::jpeg, "JPEG", "jpg"},
    PictureFormatRow{PictureFormat::webp, "WebP", "webp"},
    PictureFormatRow{PictureFormat::jpeg, "JPEG", "jpeg"},
};

inline const PictureFormatRow& describe(PictureFormat format) {
    return picture_formats.at(static_cast<std::size_t>(format));
}

/// Takes an extension without its dot, in any letter case.
inline std::optional<PictureFormat> format_of_extension(const QString& extension) {
    for (const PictureFormatRow& row : picture_formats)
        if (extension.compare(row.extension, Qt::CaseInsensitive) == 0)
            return row.format;
    return {};
}

} // namespace tintype
