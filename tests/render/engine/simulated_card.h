#pragma once

#include "backends/api/device.h"

#include <array>

namespace tintype::test {

/// A card that computes nothing and holds no bytes, so that it can be of any size. It keeps the time that its two
/// queues and the host would take, and counts memory in pages as a driver does. Only one may be open at a time.
struct SimulatedCard {
    std::uint64_t memory_bytes = std::uint64_t{8} << 30;
    /// Like a driver on Windows, it refuses no memory. It only reports less.
    std::uint64_t taken_by_others = 0;
    std::uint64_t pinnable_bytes = std::uint64_t{1} << 40;
    DeviceKind kind = DeviceKind::discrete;
    double flops_per_second = 500e12;
    double bus_bytes_per_second = 50e9;

    std::uint64_t used_bytes = 0;
    std::uint64_t peak_bytes = 0;
    std::uint64_t pinned_bytes = 0;
    std::uint64_t sent_bytes = 0; ///< On the transfer queue, as are the copies.
    int copies = 0;
    int allocations = 0;
    /// A slot was read before it had arrived, or overwritten before it had been read.
    bool raced = false;

    double host_seconds = 0;
    std::array<double, 2> queue_seconds{}; ///< When each will be idle.
    std::array<double, 2> busy_seconds{};

    /// The device must not outlive this.
    Device open();
};

} // namespace tintype::test
