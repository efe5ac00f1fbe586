#pragma once

#include "backends/cuda/driver_library.h"

namespace tintype::cuda {

/// Large linear layers and attention in f16 through wgmma and the copy engine, which only compute capability 9.0 has.
std::unique_ptr<gpu::OwnKernels> hopper_kernels(const gpu::Driver& driver, const DriverLibrary& library);

} // namespace tintype::cuda
