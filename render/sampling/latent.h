#pragma once

#include <cstddef>
#include <vector>

namespace tintype {

/// In torch's order: channel, row, column.
using Latent = std::vector<float>;

struct LatentShape {
    std::size_t channels = 0, height = 0, width = 0;
    /// Whether noise is drawn for a latent of half the height and width, with the four pixels of a patch as channels.
    bool drawn_in_patches = false;

    std::size_t size() const { return channels * height * width; }
};

/// p * a + q * b
inline Latent mix(double p, const Latent& a, double q, const Latent& b) {
    Latent sum(a.size());
    for (std::size_t i = 0; i < sum.size(); ++i)
        sum[i] = static_cast<float>(p * a[i] + q * b[i]);
    return sum;
}

} // namespace tintype
