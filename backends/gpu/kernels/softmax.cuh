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
    /// `scale` includes the change of base to 2.
    explicit TINTYPE_DEVICE OnlineSoftmax(float scale) : scale_(scale) {
#pragma unroll
        for (int r = 0; r < rows; ++r) {
            offset_[r] = INFINITY;
            total_[r] = 0;
        }
    }

    /// In place of the first rise, if the scores are known to be the first.
    template <int Keys>
    TINTYPE_DEVICE void start(Accumulator (&scores)[Down][Keys]) {
#pragma unroll
        for (int r = 0; r < rows; ++r)
            offset_[r] = -Accumulator::row_max(highest(scores, r)) * scale_;
    }

    /// As far as this lane can tell.
    template <int Keys>
    TINTYPE_DEVICE bool must_rise(Accumulator (&scores)[Down][Keys]) const {
        bool must = false;
#pragma unroll
        for (int r = 0; r < rows; ++r)
            must |= is_too_high(highest(scores, r), r);
        return must;
    }

    /// Only the peaks that must rise do, so that a row's bits do not depend on its neighbours.
    template <int Keys, int Width>
    TINTYPE_DEVICE void rise(Accumulator (&scores)[Down][Keys], Accumulator (&out)[Down][Width]) {
#pragma unroll
        for (int r = 0; r < rows; ++r) {
            const float maximum = Accumulator::row_max(highest(scores, r));
            const float offset = is_too_high(maximum, r) ? -maximum * scale_ : offset_[r];
            const float fade = fast_exp2(offset - offset_[r]);
            offset_[r] = offset;
            total_[r] *= fade;
            for_row(out, r, [&](float& sum) { sum *= fade; });
        }
    }

    /// Turns scores into unnormalised weights.
    template <int Keys>
    TINTYPE_DEVICE void weigh(Accumulator (&scores)[Down][Keys]) {
#pragma unroll
        for (int r = 0; r < rows; ++r)
            for_row(scores, r, [&](float& score) { total_[r] += score = fast_exp2(fmaf(score, scale_, offset_[r])); });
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

    template <int Keys>
    static TINTYPE_DEVICE float highest(Accumulator (&scores)[Down][Keys], int r) {
        float high = -INFINITY;
        for_row(scores, r, [&](float score) { high = fmaxf(high, score); });
        return high;
    }

    TINTYPE_DEVICE bool is_too_high(float score, int r) const { return fmaf(score, scale_, offset_[r]) > headroom; }

    float scale_;
    float offset_[rows]; ///< Minus the scaled peak.
    float total_[rows];  ///< This lane's share.
};

} // namespace tintype::gpu
