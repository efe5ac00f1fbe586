#pragma once

#include "backends/gpu/driver.h"

namespace tintype::cuda {

/// Rough linear layers on the 8-bit matrix units, which GeForce cards run up to four times as fast as those for f16.
std::unique_ptr<gpu::OwnKernels> eight_bit_kernels(const gpu::Driver& driver, const gpu::KernelTraits& traits);

} // namespace tintype::cuda
