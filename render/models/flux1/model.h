#pragma once

#include "render/models/model.h"
#include "render/weights/checkpoint.h"

namespace tintype::flux1 {

/// FLUX.1 schnell and dev. The published one is dev.
std::unique_ptr<Model> open(const Checkpoint& checkpoint, const ModelParts& parts);
std::unique_ptr<Model> published(nn::Source& source);

} // namespace tintype::flux1
