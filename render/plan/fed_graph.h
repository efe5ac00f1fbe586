#pragma once

#include "render/plan/residency.h"

namespace tintype {

/// A graph that keeps the values of its inputs in host memory, so that building it allocates nothing on a device.
class FedGraph : public Graph {
public:
    using Graph::Graph;

    /// One token for each `width` values.
    Tensor given(std::span<const float> values, int width, std::optional<DType> dtype = {});
    Tensor given(std::span<const std::int32_t> indices);

    /// With all that was given in place. Its other inputs are left to be written.
    Executable load(Residency& residency, Stage stage, const std::stop_token& stop) const;
    /// Writes what was given into the inputs of an executable, which may be that of another graph of the same shapes.
    void feed(Device& device, const Executable& executable) const;
    /// Runs it once, and gives its output.
    Array result(Residency& residency, Stage stage, const std::stop_token& stop) const;

private:
    Tensor keep(Tensor input, std::vector<std::byte> bytes);

    std::map<std::size_t, std::vector<std::byte>> given_; ///< By the input's number.
};

} // namespace tintype
