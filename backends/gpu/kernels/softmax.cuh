#pragma once

#include "backends/gpu/kernels/vector.cuh"

namespace tintype::gpu {

/// The softmax of a warp's `Down` fragments of rows, taken a tile of scores at a time. Weights are relative to a peak
/// that lags behind the row's maximum, so after the first tile the earlier sums seldom need to be rescaled.
template <int Down>
class OnlineSoftmax {
    static constexpr int rows = Down * Accumulator::rows; ///< Of which a lane holds a part.
    static constexpr float headroom = 8;                  ///< No weight is above 2 to this power.

public:
    TINTYPE_DEVICE OnlineSoftmax() {
#pragma unroll
        for (int r = 0; r < rows; ++r) {
            peak_[r] = -INFINITY;
            total_[r] = 0;
        }
    }

    /// Turns scores into unnormalised weights. `scale` includes the change of base to 2.
    template <int Keys, int Width>
    TINTYPE_DEVICE void update(Accumulator (&scores)[Down][Keys], Accumulator (&out)[Down][Width], float scale) {
        const auto is_too_high = [&](float score, int r) { return (score - peak_[r]) * scale > headroom; };
        float highest[rows];
        bool must_rise = false;
#pragma unroll
        for (int r = 0; r < rows; ++r) {
            highest[r] = -INFINITY;
            for_row(scores, r, [&](float score) { highest[r] = fmaxf(highest[r], score); });
            must_rise |= is_too_high(highest[r], r);
        }
        if (in_any_lane(must_rise)) {
#pragma unroll
            for (int r = 0; r < rows; ++r) {
                // Only the peaks that must rise do, so that a row's bits do not depend on its neighbours.
                const float maximum = Accumulator::row_max(highest[r]);
                const float peak = is_too_high(maximum, r) ? maximum : peak_[r];
                const float fade = fast_exp2((peak_[r] - peak) * scale);
                peak_[r] = peak;
                total_[r] *= fade;
                for_row(out, r, [&](float& sum) { sum *= fade; });
            }
        }
#pragma unroll
        for (int r = 0; r < rows; ++r) {
            const float offset = -peak_[r] * scale;
            for_row(scores, r, [&](float& score) { total_[r] += score = fast_exp2(fmaf(score, scale, offset)); });
        }
    }

    template <int Width>
    TINTYPE_DEVICE void normalise(Accumulator (&out)[Down][Width]) const {
#pragma unroll
        for (int r = 0; r < rows; ++r)
            for_row(out, r, [inverse = 1 / Accumulator::row_sum(total_[r])](float& sum) { sum *= inverse; });
    }

private:
    /// Visits what this lane holds of its r-th row.
    template <int Count, class Visit>
    static TINTYPE_DEVICE void for_row(Accumulator (&tiles)[Down][Count], int r, Visit&& visit) {
#pragma unroll
        for (Accumulator& tile : tiles[r / Accumulator::rows])
#pragma unroll
            for (int i = 0; i < Accumulator::size; ++i)
                if (Accumulator::row_index(i) == r % Accumulator::rows)
                    visit(tile.at[i]);
    }

    float peak_[rows];
    float total_[rows]; ///< This lane's share.
};

} // namespace tintype::gpu
