#pragma once

#include "backends/api/ops.h"

namespace tintype {

/// A 3x3 filter over a doubled picture meets only 2x2 of the original pixels. So it folds into four filters, one for
/// each corner of a doubled pixel, which do 4/9 of the work. A backend folds it anew in each run, so that a weight has
/// one layout; for few pixels that costs more than it saves.
inline bool pays_to_fold(const Op& op) {
    constexpr int least_rows = 2048;
    const auto* conv = std::get_if<Conv2d>(&op.params);
    return conv != nullptr && conv->upsample && op.out.rows == 4 * op.in[Conv2d::x].rows && op.out.rows >= least_rows &&
           !op.in[Conv2d::sample_bias] && !op.in[Conv2d::residual];
}

} // namespace tintype
