#pragma once

#include "render/plan/ranking.h"

namespace tintype {

/// What a driver takes for a buffer.
std::uint64_t granted_bytes(std::uint64_t bytes, const Device& device);
/// The same for all that an executable of the plan allocates, with its recorded programs.
std::uint64_t granted_bytes(const Plan& plan, const Device& device);

/// What a graph may take of a device.
struct Allowance {
    std::uint64_t bytes;
    std::uint64_t weight_bytes; ///< How much of that may be weights that stay.
    std::uint64_t block_bytes;  ///< For one buffer, as in make_plan().
    /// Weights stay in blocks of this size, which are evicted whole.
    std::uint64_t weight_block_bytes;
};

/// A plan, and the weights that it keeps.
struct Choice {
    Plan plan;
    std::vector<RankedWeight> kept; ///< In the order of their ranks.
    std::uint64_t kept_bytes = 0;
    std::uint64_t working_bytes = 0; ///< Of the plan or of the upload, which has ended before the plan allocates.

    std::uint64_t bytes() const { return kept_bytes + working_bytes; }
};

/// Packs weights into blocks in the order given. Those that cost nothing have their place already.
ArenaLayout pack_weights(std::span<const RankedWeight> weights, std::uint64_t block_bytes, const Device& device);

/// Keeps as many of the first weights as the allowance holds, and streams the rest. If even streaming all of them does
/// not fit, it gives the leanest plan. `resident` is the plan that keeps them all.
Choice choose(const Graph& graph, Device& device, const Plan& resident, std::span<const RankedWeight> ranked,
              std::uint64_t upload_bytes, const Allowance& allowance);

} // namespace tintype
