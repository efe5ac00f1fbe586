#pragma once

#include "backends/api/device.h"

#include <string>
#include <string_view>
#include <vector>

// The table of cases that every backend must pass on every tier, against plain loops in f64.

namespace tintype {

struct OpResult {
    std::string name;
    double error = 0; ///< Relative RMS.
    double tolerance = 0;
    std::string fault; ///< Anything else that went wrong.

    bool passed() const { return fault.empty() && error <= tolerance; }
};

/// Runs the cases whose name contains the filter. A case that throws has failed.
std::vector<OpResult> check_ops(Device& device, std::string_view filter = {});

} // namespace tintype
