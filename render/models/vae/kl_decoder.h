#pragma once

#include "render/models/vae/decoder.h"
#include "render/models/vae/kl_parts.h"

namespace tintype::vae {

/// The decoder of Stable Diffusion's variational autoencoder.
class KlDecoder final : public Decoder {
public:
    KlDecoder(const nn::Parameters& parameters, const Config& config);

    const Config& config() const { return config_; }

    int latent_channels() const override { return config_.latent_channels; }
    void before(std::span<float> latent, int width) const override { units_.from_denoiser(latent, width); }
    Tensor operator()(Tensor latent) const override;
    std::span<const Colour> colours() const override { return config_.colours; }

private:
    struct Level {
        std::vector<nn::ResidualBlock> blocks;
        std::optional<nn::Conv> upsample;
    };

    Config config_;
    LatentUnits units_;
    std::optional<nn::Linear> post_quant_;
    nn::Conv conv_in_;
    MiddleBlock middle_;
    std::vector<Level> levels_;
    nn::GroupNorm norm_out_;
    nn::Conv conv_out_;
};

} // namespace tintype::vae
