#pragma once

#include "backends/api/device.h"
#include "render/graph/graph.h"

#include <functional>

namespace tintype {

/// A dense tensor on a device that outlives plans: their input or output. Copies share the memory.
///
/// On the host, pictures and latents are planar as in torch: sample, channel, row, column, without padding.
class Array {
public:
    Array(Device& device, const Shape& shape, DType dtype);

    const Shape& shape() const { return shape_; }
    DType dtype() const { return dtype_; }
    Region region(std::uint64_t offset = 0) const { return memory_.at(offset); }
    std::size_t bytes() const { return size() * size_of(dtype_); }

    void write(std::span<const float> values) const;
    void write(std::span<const std::int32_t> indices) const;
    std::vector<float> read() const;

    /// Channels that the planes do not cover become zero.
    void write_planes(std::span<const float> planes) const;
    std::vector<float> read_planes(int channel_count) const;
    /// Each row of each sample with its number, as the first channels of each pixel in turn. `take` must not use
    /// the device.
    void read_lines(int channel_count, const std::function<void(std::size_t, std::span<float>)>& take) const;

private:
    std::size_t size() const { return static_cast<std::size_t>(shape_.rows() * shape_.channels); }

    Device* device_;
    Shape shape_;
    DType dtype_;
    Memory memory_;
};

} // namespace tintype
