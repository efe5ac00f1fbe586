#include "render/pipeline/preview.h"

#include "render/canvas/pixels.h"

#include <bit>

namespace tintype {
namespace {

// The probe is a grid of flat patches. In each, every latent channel is +1 or -1, by a Walsh function of the patch's
// number. These are orthogonal, so the least-squares map is a mean of signed colours.
constexpr std::size_t patch_side = 3;

/// There must be more patches than channels.
std::size_t grid_for(std::size_t channels) {
    std::size_t grid = 4;
    while (grid * grid <= channels)
        grid *= 2;
    return grid;
}

float sign_in(std::size_t patch, std::size_t channel) {
    return std::popcount(patch & (channel + 1)) % 2 == 0 ? 1.0F : -1.0F;
}

} // namespace

LatentColours::LatentColours(Residency& residency, const vae::Decoder& decoder, const std::stop_token& stop)
    : slopes_(static_cast<std::size_t>(decoder.latent_channels())) {
    const std::size_t grid = grid_for(slopes_.size()), side = grid * patch_side;
    std::vector<float> probe;
    for (std::size_t channel = 0; channel < slopes_.size(); ++channel)
        for (std::size_t i = 0; i < side * side; ++i)
            probe.push_back(sign_in(i / side / patch_side * grid + i % side / patch_side, channel));
    const auto extent = static_cast<int>(side);
    const std::vector<float> planes = vae::DecoderRunner(residency, decoder, extent, extent, stop)(probe, stop);

    constexpr std::size_t factor = vae::pixels_per_latent;
    const std::size_t pixels = side * factor;
    const auto samples = static_cast<float>(pixels * pixels);
    for (std::size_t i = 0; i < planes.size(); ++i) {
        const std::size_t colour = i / (pixels * pixels);
        const std::size_t patch =
            i / pixels % pixels / (patch_side * factor) * grid + i % pixels / (patch_side * factor);
        offset_[colour] += planes[i] / samples;
        for (std::size_t channel = 0; channel < slopes_.size(); ++channel)
            slopes_[channel][colour] += sign_in(patch, channel) * planes[i] / samples;
    }
}

bool LatentColours::usable() const {
    return all_finite(offset_);
}

Pixels LatentColours::operator()(std::span<const float> latent, int height, int width) const {
    const std::size_t count = latent.size() / slopes_.size();
    std::vector<float> planes;
    for (std::size_t colour = 0; colour < offset_.size(); ++colour) {
        for (std::size_t i = 0; i < count; ++i) {
            float value = offset_[colour];
            for (std::size_t channel = 0; channel < slopes_.size(); ++channel)
                value += slopes_[channel][colour] * latent[channel * count + i];
            planes.push_back(value);
        }
    }
    return to_pixels(planes, width, height);
}

} // namespace tintype
