#pragma once

#include "backends/api/ops.h"
#include "render/check/matrix.h"

namespace tintype::check {

/// Weights are plain here: a filter is [outputs, inputs * 9] with the taps innermost.
using Inputs = std::array<Matrix, max_op_inputs>;

/// What ops.h says that an output of this shape holds, worked out in f64.
Matrix reference(const OpParams& params, const Inputs& in, std::int64_t rows, std::int64_t cols);

} // namespace tintype::check
