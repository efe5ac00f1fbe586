#pragma once

#include "render/pipeline/settings.h"

// A stamp tells files, as they are now, from any others without reading them: paths, sizes and times.
// Each of these holds the one before it, and equals it where the settings add nothing.

namespace tintype {

std::string model_stamp(const std::filesystem::path& model);
/// With the VAE and the text encoders that replace the model's own.
std::string networks_stamp(const Settings& settings);
/// With the prediction and the LoRAs: all that open_model() reads.
std::string weights_stamp(const Settings& settings);
/// With the embeddings.
std::string model_stamp(const Settings& settings);
/// With the pictures that the settings name too, and all that is done with them.
std::string picture_stamp(const Settings& settings);

} // namespace tintype
