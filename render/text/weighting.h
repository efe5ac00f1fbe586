#pragma once

#include "render/sampling/find_named.h"

#include <array>
#include <cstdint>

namespace tintype {

/// Whose rules read a prompt, cut it into chunks and apply its weights.
enum class Weighting : std::uint8_t {
    a1111,
    comfyui,
    plain,
    tags_only, ///< Nobody chooses it: it stands in for the first two where a language model reads the prompt.
};

struct NamedWeighting {
    std::string_view name; ///< As in Settings::weighting.
    std::string_view label;
    Weighting weighting;
};

inline constexpr std::array named_weightings{
    NamedWeighting{"a1111", "A1111", Weighting::a1111},
    NamedWeighting{"comfyui", "ComfyUI", Weighting::comfyui},
    NamedWeighting{"plain", "Plain text", Weighting::plain},
};

/// By name or label, in any letter case. Throws bad_input listing the choices.
inline Weighting weighting_named(std::string_view name) {
    return find_named<NamedWeighting>(named_weightings, "weighting", name).weighting;
}

} // namespace tintype
