#pragma once

#include "render/models/model.h"
#include "render/weights/checkpoint.h"

namespace tintype::zimage {

/// Z-Image and Z-Image Turbo.
std::unique_ptr<Model> open(const Checkpoint& checkpoint, const ModelParts& parts);
std::unique_ptr<Model> published(nn::Source& source);

} // namespace tintype::zimage
