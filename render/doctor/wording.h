#pragma once

#include "render/doctor/examination.h"

namespace tintype::doctor {

/// "a, b and c"
std::string listed(const std::vector<std::string>& items);
std::string titles(const std::vector<const Patient*>& cards);
/// Those that are not empty, with spaces between.
std::string sentences(std::initializer_list<std::string_view> parts);

} // namespace tintype::doctor
