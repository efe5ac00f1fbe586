#pragma once

#include "app/support/setting_fields.h"

namespace tintype {

/// The rows of setting_fields() for work on a picture.
std::span<const SettingField> work_fields();

/// Yes or no, in any usual spelling. Throws bad_input, which calls the value by `called`.
bool parse_switch(std::string_view called, const QString& text);

} // namespace tintype
