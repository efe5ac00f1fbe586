#pragma once

#include "backends/api/device.h"

#include <functional>
#include <optional>

namespace tintype {

/// Times small pieces of work on a device, in seconds: each the best of a few tries. It keeps one buffer.
class Stopwatch {
public:
    explicit Stopwatch(Device& device) : device_(device) {}

    /// Of a dense op without memory, among others in one program.
    double op(const Op& specimen);
    /// Of submitting a program and waiting for it, without its work.
    double round_trip();

    /// These are for a byte. To the device on the copy queue, from pinned memory, and from any other through a Courier:
    double pinned_byte();
    double carried_byte();
    /// Through Device::write, and through Device::read into fresh memory:
    double written_byte();
    double read_byte();
    /// For a value of an output that becomes planes on the host.
    double returned_value();

    /// From 0 to 1: how much of a copy is hidden behind an op that runs beside it.
    double overlap(const Op& specimen);
    /// What the driver counts beyond our buffers, once a program has run: kernels, recordings, rounding.
    double driver_bytes(const Op& specimen);

private:
    Program program_of(const Op& specimen, std::size_t repeats);
    void reserve(std::uint64_t bytes, DType dtype);
    double best_of(int tries, const std::function<void()>& work);

    Device& device_;
    std::optional<double> submission_;
    Memory memory_;
    std::uint64_t bytes_ = 0;
    std::uint64_t noise_bytes_ = 0; ///< From its start, which holds values of this type:
    DType noise_type_ = DType::f32;
};

} // namespace tintype
