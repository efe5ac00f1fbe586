#pragma once

#include "render/weights/checkpoint.h"

namespace tintype {

/// Maps the file and checks its header against its length; no tensor is read. The names are the file's own.
/// Throws bad_input if it is damaged or cut off, or saying what else it is.
TensorMap read_safetensors(const std::filesystem::path& path);

} // namespace tintype
