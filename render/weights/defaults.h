#pragma once

#include "render/weights/model_files.h"
#include "render/weights/model_info.h"

namespace tintype {

/// The settings that suit a model. Most distilled models have the very tensors of their parents, so here, and only
/// here, a name and metadata count too.
ModelDefaults defaults_for(const Checkpoint& checkpoint, std::string_view name, const ModelFiles& files);

} // namespace tintype
