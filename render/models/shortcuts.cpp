#include "render/models/shortcuts.h"

namespace tintype {
namespace {

/// With fewer, each step changes too much to borrow from another.
constexpr int least_steps = 10;
/// The first ones lay the picture out.
constexpr std::size_t first_shallow_step = 3;
/// In tenths of the steps. The rest add fine detail, about which both prompts agree.
constexpr int guided_tenths = 8;

} // namespace

Shortcuts shortcuts_at(const Settings& settings, std::size_t step) {
    if (!settings.faster || settings.steps < least_steps)
        return {.rough = settings.faster};
    const auto guided_pairs = static_cast<std::size_t>((settings.steps * guided_tenths + 19) / 20);
    return {.rough = true,
            .shallow = step >= first_shallow_step && step % 2 == 1 && settings.tile == 0,
            .unguided = settings.cfg > 1 && step >= 2 * guided_pairs};
}

Shortcuts all_shortcuts(const Settings& settings) {
    return shortcuts_at(settings, static_cast<std::size_t>(settings.steps) | 1U);
}

} // namespace tintype
