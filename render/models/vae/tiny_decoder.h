#pragma once

#include "render/models/vae/decoder.h"
#include "render/nn/layers.h"
#include "render/nn/stored_source.h"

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
    /// TAEF2's first blocks have it. Its norm is their only view of the whole picture.
    struct Pool {
        Pool(const nn::Parameters& parameters, int channels);
        Tensor operator()(Tensor x) const { return narrow(relu(norm(widen(x)))) + x; }

        nn::Linear widen;
        nn::GroupNorm norm;
        nn::Linear narrow;
    };

    struct Block {
        nn::Conv conv1, conv2, conv3;
        std::optional<Pool> pool;
    };

    struct Level {
        std::vector<Block> blocks;
        nn::Conv exit; ///< To the next level, of twice the size, or to the picture.
    };

    int latent_channels_;
    int channels_;
    float latent_scale_;
    nn::Conv conv_in_;
    std::vector<Level> levels_;
};

} // namespace tintype::vae
