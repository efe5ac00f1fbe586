#pragma once

#include "render/models/vae/encoder.h"
#include "render/models/vae/kl_parts.h"

namespace tintype::vae {

/// The encoder of Stable Diffusion's variational autoencoder. It gives means, and then variances, which go unread.
class KlEncoder final : public Encoder {
public:
    /// Its widths are read from `stored`, since some files pair it with a slimmer decoder.
    KlEncoder(const nn::Parameters& parameters, const nn::StoredSource& stored, const Config& config);

    int latent_channels() const override { return latent_channels_; }
    Tensor operator()(Tensor picture) const override;
    void after(std::span<float> latent, int width) const override { units_.to_denoiser(latent, width); }

private:
    struct Level {
        std::vector<nn::ResidualBlock> blocks;
        std::optional<nn::Conv> downsample;
    };

    int latent_channels_;
    int innermost_channels_;
    LatentUnits units_;
    nn::Conv conv_in_;
    std::vector<Level> levels_;
    MiddleBlock middle_;
    nn::GroupNorm norm_out_;
    nn::Conv conv_out_;
    std::optional<nn::Linear> quant_;
};

} // namespace tintype::vae
