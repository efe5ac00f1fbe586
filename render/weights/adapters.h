#pragma once

#include "render/weights/checkpoint.h"

#include <string_view>

namespace tintype {

/// Each gives the family, empty if unknown, of a file of its kind, and nothing for any other file.
std::optional<std::string_view> lora_family(const TensorMap& tensors);
std::optional<std::string_view> embedding_family(const TensorMap& tensors);

} // namespace tintype
