#pragma once

#include "render/pipeline/settings.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tintype {

/// What a printer needs to know. A WebP file is given neither.
struct ForPrint {
    int dpi = 0; ///< 0 for a file with no such marks.
    std::string profile;
};

/// The bytes of a picture file of the format that `extension` ("png", "jpg", "webp") stands for.
std::vector<unsigned char> encode_pixels(const Pixels& pixels, const std::string& extension,
                                         const ForPrint& print = {});

/// As a file has them, but in four channels of 8 bits.
struct StoredPixels {
    enum class Reach : bool { header, pixels };

    int width = 0;
    int height = 0;
    int orientation = 1; ///< EXIF's.
    std::string profile; ///< ICC.
    std::vector<std::uint8_t> rgba;
};

/// Throws bad_input if they are damaged or too many.
StoredPixels decode_pixels(const std::filesystem::path& file, const std::string& extension, StoredPixels::Reach reach);

struct Alpha {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> values; ///< Row by row.
};

/// The fourth channel of a file's top `rows`, or of all if it has fewer; empty if there is none. Throws bad_input.
Alpha decode_alpha(std::span<const char> file, const std::string& extension, int rows);

} // namespace tintype
