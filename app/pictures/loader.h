#pragma once

#include "render/pipeline/settings.h"

#include <QSize>
#include <QStringList>

// The one way from a picture file to pixels, for thumbnails, masks and the engine alike. Any thread may call these.
namespace tintype {

/// Whether it starts as a PNG, JPEG, WebP, TIFF or BMP file does.
bool is_picture_file(const std::filesystem::path& file);
/// Their names, as in "*.png".
QStringList picture_patterns();

/// Upright, from the header alone. Throws bad_input if it is no such picture, or has more than 200 megapixels.
QSize picture_size(const std::filesystem::path& file);

/// Upright, in sRGB, and laid over the background where it is transparent. Throws bad_input.
Pixels load_picture(const std::filesystem::path& file, std::uint32_t background = Source().background);

} // namespace tintype
