#pragma once

#include "backends/api/plugin.h"
#include "backends/gpu/kernel_set.h"

namespace tintype::gpu {

struct GpuBuffer : Buffer {
    Address address = 0; ///< 0 for pinned memory.
};

/// An op as kernel launches. For an op without memory yet, only scratch_bytes means anything.
struct Lowered {
    std::vector<Launch> launches;
    std::uint64_t scratch_bytes = 0;
};

Lowered lower(const KernelSet& kernels, const Op& op);

} // namespace tintype::gpu
