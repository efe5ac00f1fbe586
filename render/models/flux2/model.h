#pragma once

#include "render/models/model.h"
#include "render/weights/checkpoint.h"

namespace tintype::flux2 {

/// FLUX.2 klein. The published one is the 4B.
std::unique_ptr<Model> open(const Checkpoint& checkpoint, const ModelParts& parts);
std::unique_ptr<Model> published(nn::Source& source);

} // namespace tintype::flux2
