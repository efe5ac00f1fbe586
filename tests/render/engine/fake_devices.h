#pragma once

#include "backends/api/device.h"

#include <functional>

// The processor's f32 tier, made to behave as graphics cards do. Only one of each may be open at a time.

namespace tintype::test {

/// A driver that reports 24 GiB as free, or what a test says, and refuses what a test tells it to.
struct Stingy {
    std::function<bool(std::uint64_t bytes)> refuses_allocation = [](std::uint64_t) { return false; };
    std::function<bool()> refuses_run = [] { return false; };
    std::uint64_t max_buffer_bytes = std::uint64_t{24} << 30;
    std::uint64_t offered_bytes = std::uint64_t{24} << 30;
    DeviceKind kind = DeviceKind::cpu;

    int refusals = 0;
    std::vector<Conv2d> convolutions; ///< All that were compiled.

    /// The device must not outlive this.
    Device open();
};

/// A tier that rounds activations to f16, and so overflows, or to its wide type bf16. It fails an op whose weights were
/// prepared in the other type.
Device open_narrow_device();

} // namespace tintype::test
