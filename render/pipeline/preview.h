#pragma once

#include "render/models/vae/decoder_runner.h"
#include "render/pipeline/settings.h"

namespace tintype {

/// Colours a latent's pixels with an affine map: the decoder's own, or else a rougher one that is measured on it.
class LatentColours {
public:
    LatentColours(Residency& residency, const vae::Decoder& decoder, const std::stop_token& stop);

    /// Not if the decoder overflowed while it was measured.
    bool usable() const;
    Pixels operator()(std::span<const float> latent, int height, int width) const;

private:
    void measure(Residency& residency, const vae::Decoder& decoder, const std::stop_token& stop);

    vae::Colour offset_{};
    std::vector<vae::Colour> slopes_, blurred_slopes_; ///< One for each latent channel.
};

} // namespace tintype
