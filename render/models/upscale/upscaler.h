#pragma once

#include "render/nn/stored_source.h"
#include "render/plan/fed_graph.h"

namespace tintype::upscale {

/// A network that enlarges pictures. Its values run from 0 to 1.
class Upscaler {
public:
    /// Where it meets the host, which does all rearranging between pixels and channels.
    struct Fittings {
        int scale;
        int folding = 1;         ///< It reads patches of this side, with their pixels as channels.
        int unfolding = 1;       ///< It writes such patches.
        bool adds_input = false; ///< It gives only the difference from repeated pixels.
    };

    virtual ~Upscaler() = default;

    virtual Fittings fittings() const = 0;
    virtual Tensor operator()(FedGraph& graph, Tensor x) const = 0;
};

/// Throws bad_input unless the file holds one that Tintype can run.
std::unique_ptr<Upscaler> open_upscaler(const std::filesystem::path& path);

} // namespace tintype::upscale
