#pragma once

#include "backends/api/plugin.h"
#include "backends/gpu/tile_choice.h"

namespace tintype::gpu {

struct GpuBuffer : Buffer {
    Address address = 0; ///< 0 for pinned memory.
};

Lowered lower(const KernelSet& kernels, const TimesOnDemand& times, const Op& op);

} // namespace tintype::gpu
