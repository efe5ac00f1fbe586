#pragma once

#include "render/pipeline/settings.h"

namespace tintype {

/// What Settings::faster saves in one step. Each changes the picture a little; docs/performance.md says how much.
struct Shortcuts {
    bool rough = false;    ///< Linear layers may multiply in 8 bits.
    bool shallow = false;  ///< A UNet runs its outermost blocks alone, on the deep features of the step before.
    bool unguided = false; ///< The negative prompt is left out.

    auto operator<=>(const Shortcuts&) const = default;
};

/// They depend on the settings alone, so the picture is the same however it is paused, and in any amount of memory.
Shortcuts shortcuts_at(const Settings& settings, std::size_t step);
/// All that any step takes.
Shortcuts all_shortcuts(const Settings& settings);

} // namespace tintype
