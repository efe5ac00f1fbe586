#pragma once

#include "backends/api/plugin.h"
#include "backends/gpu/kernel_set.h"

namespace tintype::gpu {

struct GpuBuffer : Buffer {
    Address address = 0; ///< 0 for pinned memory.
};

struct Launch {
    Function function;
    std::array<unsigned, 3> grid;
    unsigned threads;
    unsigned shared_bytes;
    alignas(8) std::array<std::byte, 256> arguments;
};

/// An op as kernel launches. For an op without memory yet, only scratch_bytes means anything.
struct Lowered {
    std::vector<Launch> launches;
    std::uint64_t scratch_bytes = 0;
};

Lowered lower(const KernelSet& kernels, const Op& op);

} // namespace tintype::gpu
