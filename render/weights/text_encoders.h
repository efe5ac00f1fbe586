#pragma once

#include "render/weights/checkpoint.h"
#include "render/weights/text_encoder_type.h"

// The text encoders, which families share. Their canonical names are those of transformers, without a leading
// "text_model." or "model.".

namespace tintype {

struct FoundTextEncoder {
    std::string prefix;
    TensorMap tensors;
};

/// Every CLIP, T5 and Qwen3 among a file's tensors.
std::vector<FoundTextEncoder> canonical_text_encoders(const TensorMap& tensors);

/// Its network is empty for an empty component.
TextEncoderType type_of(const Component& text_encoder);

} // namespace tintype
