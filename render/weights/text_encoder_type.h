#pragma once

#include <string>

namespace tintype {

/// What decides whether one text encoder can stand in for another.
struct TextEncoderType {
    std::string network; ///< clip, t5 or qwen3
    int width = 0;       ///< 0 if it is not known.

    bool operator==(const TextEncoderType&) const = default;

    /// "CLIP-L", or "CLIP, 64 wide" for none of the published ones.
    std::string label() const;
};

} // namespace tintype
