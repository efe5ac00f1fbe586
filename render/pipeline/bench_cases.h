#pragma once

#include "render/models/model.h"

namespace tintype {

/// A network at true shapes, on the host.
struct BenchCase {
    /// The network on a device. It keeps alive all that it needs.
    using Call = std::function<std::vector<float>()>;

    std::function<Call(Residency&, const std::stop_token&)> load;
    /// All that load() and one call run. The last is the one that is timed.
    std::function<std::vector<Pass>(Residency&)> passes;
};

/// Throws bad_input, listing the choices, for another name or type of weights.
BenchCase bench_case(std::string_view name, std::string_view weights, bool rough = false);

} // namespace tintype
