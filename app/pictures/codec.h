#pragma once

#include "render/pipeline/settings.h"

#include <filesystem>
#include <string>
#include <vector>

namespace tintype {

/// The bytes of a picture file of the format that `extension` ("png", "jpg", "webp") stands for.
std::vector<unsigned char> encode_pixels(const Pixels& pixels, const std::string& extension);

/// A picture file's colours, for showing. Throws bad_input if they cannot be read.
Pixels decode_pixels(const std::filesystem::path& file);

} // namespace tintype
