#pragma once

#include "render/weights/model_info.h"

namespace tintype {

/// Overrides the name, note, defaults and examples with those in a tintype.json, if that file exists.
/// Throws bad_input, naming the key, for a value that cannot be right.
void apply_manifest(const std::filesystem::path& file, ModelInfo& model);

} // namespace tintype
