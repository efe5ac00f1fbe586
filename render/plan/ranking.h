#pragma once

#include "render/plan/plan.h"

namespace tintype {

struct RankedWeight {
    WeightPtr weight;
    double time;                  ///< When a run first needs it, from 0 to 1.
    std::uint64_t resident_bytes; ///< What keeping it costs.
    std::uint64_t stored_bytes;   ///< What streaming it does.
};

/// The order in which a graph's weights earn a place on the device. However many of the first stay, the rest are spread
/// as evenly through a run as they can be, so that the bus and the arithmetic work side by side. And since more room
/// only adds to those that stay, a change of room moves no more weights than it must.
class Ranking {
public:
    Ranking() = default;
    /// From the plan in which all of them stay.
    Ranking(const Plan& resident, Device& device);

    /// Whether that plan has the same weights, and work of the same order.
    bool serves(const Plan& resident) const;

    const std::vector<RankedWeight>& weights() const { return weights_; }
    /// The most that uploading any of them takes besides their places.
    std::uint64_t upload_bytes() const { return upload_bytes_; }

private:
    std::vector<WeightPtr> as_planned_;
    std::vector<RankedWeight> weights_;
    double flops_ = 0;
    std::uint64_t upload_bytes_ = 0;
};

/// The ring that keeps both queues busy when they take equally long over these weights. It then does at any speeds.
std::uint64_t ample_ring_bytes(std::span<const RankedWeight> streamed);

} // namespace tintype
