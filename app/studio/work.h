#pragma once

#include "app/library/library.h"
#include "app/studio/form_state.h"

namespace tintype {

/// What can be done with a finished picture.
enum class Work : std::uint8_t { redraw, inpaint, extend, instruct, follow, enlarge };

/// The form for that work, which is not enlarging: with the picture's own settings if it has any, and else with those
/// that are there `now`. It reads files, and throws bad_input.
FormState form_for_work(Work work, const std::filesystem::path& picture, const FormState& now,
                        const Preferences& preferences, const LibraryPtr& library);

} // namespace tintype
