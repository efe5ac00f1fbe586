#pragma once

#include "backends/api/ops.h"

#include <limits>
#include <vector>

namespace tintype {

constexpr int plane_count = 16;

/// A backend may pad both sides of a weight to this.
constexpr std::int64_t padded_side(std::int64_t side) {
    return (side + 31) / 32 * 32;
}

/// The start of a convolution's scratch, as room for its filter in Winograd's planes, or folded, which takes as much.
View filter_in_planes(const Op& op);

/// A 3x3 convolution by Winograd's F(2x2, 3x3), which gives a square of four pixels with 16 products in place of 36.
/// The filter and each square's 4x4 inputs are spread into 16 planes, each plane is a linear layer, and their results
/// are gathered into pixels. All three lie in scratch, so the squares go in parts.
class Winograd {
public:
    /// Squares are counted line by line through all samples. The planes lie one below another, with a row for each.
    struct Part {
        std::int64_t first, end;
        View inputs, outputs;

        std::int64_t squares() const { return end - first; }
    };

    /// What work costs on a device, in seconds.
    struct Costs {
        double direct;     ///< The convolution without Winograd.
        double first_part; ///< Its linear layers.
        double launch;
        double partial_sum; ///< To write one f32 and read it again.
    };

    /// Whether it can be done within bounds of scratch, and is large enough that it might pay.
    static bool suits(const Op& op);
    /// Whether it is over too soon for the method to matter. It then goes by Winograd, and in the smallest parts, so
    /// that the test of a device covers both.
    static bool is_trifle(const Op& op) { return flops_of(op) < trifling_flops; }
    static constexpr double trifling_flops = 2e8;

    /// A part is no more work than `most_flops`.
    explicit Winograd(const Op& op, double most_flops = std::numeric_limits<double>::infinity());

    const std::vector<Part>& parts() const { return parts_; }
    std::uint64_t scratch_bytes() const { return filter_bytes_ + part_bytes(parts_.front()); }
    bool pays(const Costs& costs) const;

private:
    static std::uint64_t part_bytes(const Part& part) { return dense_bytes(part.inputs) + dense_bytes(part.outputs); }

    std::uint64_t filter_bytes_;
    std::vector<Part> parts_;
};

} // namespace tintype
