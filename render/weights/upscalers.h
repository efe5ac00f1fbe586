#pragma once

#include "render/weights/checkpoint.h"

namespace tintype {

/// A network that enlarges pictures, under Real-ESRGAN's names.
struct StoredUpscaler {
    Component network;
    bool compact = false; ///< Else it is made of RRDBs.
    int scale = 0;
    int folding = 1;         ///< An RRDB network for less than four times may read patches of this side as channels.
    std::string unsupported; ///< What it is, if Tintype cannot run it: "a SwinIR network".
};

/// Empty if the tensors are those of no upscaler that is known even by name.
std::optional<StoredUpscaler> find_upscaler(const TensorMap& tensors);

/// No tensor is read. Throws bad_input unless Tintype can run it.
StoredUpscaler open_upscaler_file(const std::filesystem::path& path);

} // namespace tintype
