#pragma once

#include "backends/platform/linux/sysfs.h"
#include "render/doctor/wording.h"

namespace tintype::doctor {

Diagnoses check_access(const Examination& examination);
Diagnoses check_drivers(const Examination& examination);
Diagnoses check_compute_driver(const Examination& examination);
Diagnoses check_runtime(const Examination& examination);
Diagnoses check_override(const Examination& examination);
Diagnoses check_clocks(const Examination& examination);

/// One word for a POSIX shell, quoted if it needs to be.
std::string shell_word(std::string_view text);
/// The path as it is on the system that is examined.
std::string shown(const std::filesystem::path& path);

} // namespace tintype::doctor
