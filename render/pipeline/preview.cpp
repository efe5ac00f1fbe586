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

float blurred_at(std::span<const float> plane, int width, int x, int y) {
    const int height = static_cast<int>(plane.size()) / width;
    float sum = 0;
    for (const int row : {std::max(y - 1, 0), y, y, std::min(y + 1, height - 1)})
        for (const int column : {std::max(x - 1, 0), x, x, std::min(x + 1, width - 1)})
            sum += plane[static_cast<std::size_t>(row) * width + column];
    return sum / 16;
}

} // namespace

LatentColours::LatentColours(Residency& residency, const vae::Decoder& decoder, const std::stop_token& stop)
    : slopes_(static_cast<std::size_t>(decoder.latent_channels())), blurred_slopes_(slopes_.size()) {
    const std::span known = decoder.colours();
    if (known.size() != 1 + 2 * slopes_.size()) {
        measure(residency, decoder, stop);
        return;
    }
    offset_ = known.front();
    std::ranges::copy(known.subspan(1, slopes_.size()), slopes_.begin());
    std::ranges::copy(known.last(slopes_.size()), blurred_slopes_.begin());
}

void LatentColours::measure(Residency& residency, const vae::Decoder& decoder, const std::stop_token& stop) {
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
    for (const float offset : offset_)
        planes.insert(planes.end(), count, offset);
    for (std::size_t channel = 0; channel < slopes_.size(); ++channel) {
        const std::span plane = latent.subspan(channel * count, count);
        for (std::size_t i = 0; i < count; ++i) {
            const float blurred = blurred_at(plane, width, static_cast<int>(i) % width, static_cast<int>(i) / width);
            for (std::size_t colour = 0; colour < offset_.size(); ++colour)
                planes[colour * count + i] +=
                    slopes_[channel][colour] * plane[i] + blurred_slopes_[channel][colour] * blurred;
        }
    }
    return to_pixels(planes, width, height);
}

} // namespace tintype
