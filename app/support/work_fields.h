#pragma once

#include "app/support/setting_fields.h"

namespace tintype {

/// The rows of setting_fields() for work on a picture.
std::span<const SettingField> work_fields();

} // namespace tintype
