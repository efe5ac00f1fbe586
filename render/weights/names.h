#pragma once

#include "render/weights/checkpoint.h"

#include <string_view>

namespace tintype {

/// Each picks one network's weights from under a prefix, in the original naming (LDM, OpenCLIP, TAESD) or in
/// diffusers', and returns them under their canonical names. Whatever else lies there is left out.
TensorMap canonical_unet(const TensorMap& tensors, std::string_view prefix);
TensorMap canonical_controlnet(const TensorMap& tensors, std::string_view prefix);
TensorMap canonical_vae(const TensorMap& tensors, std::string_view prefix);
TensorMap canonical_clip(const TensorMap& tensors, std::string_view prefix);

} // namespace tintype
