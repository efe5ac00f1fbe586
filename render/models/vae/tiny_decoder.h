#pragma once

#include "render/models/vae/decoder.h"
#include "render/models/vae/tiny_block.h"

namespace tintype::vae {

/// The decoder of TAESD and its kin: little but convolutions and ReLUs, for a twentieth of a VAE's work.
class TinyDecoder final : public Decoder {
public:
    explicit TinyDecoder(nn::StoredSource& source);
    /// TAESD, at its published size.
    explicit TinyDecoder(const nn::Parameters& parameters);

    int latent_channels() const override { return latent_channels_; }
    void before(std::span<float> latent, int width) const override;
    Tensor operator()(Tensor latent) const override;
    void after(std::span<float> picture) const override;

private:
    struct Level {
        std::vector<TinyBlock> blocks;
        nn::Conv exit; ///< To the next level, of twice the size, or to the picture.
    };

    int latent_channels_;
    int channels_;
    float latent_scale_;
    nn::Conv conv_in_;
    std::vector<Level> levels_;
};

} // namespace tintype::vae
