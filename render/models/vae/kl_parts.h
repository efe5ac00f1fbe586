#pragma once

#include "render/models/vae/decoder.h"
#include "render/nn/layers.h"
#include "render/nn/stored_source.h"

// What the two halves of Stable Diffusion's variational autoencoder share.

namespace tintype::vae {

/// The defaults are Stable Diffusion 1's.
struct Config {
    int latent_channels = 4;
    std::vector<int> channels = {512, 512, 256, 128}; ///< From the latent's size up; each further level doubles it.
    std::size_t blocks_per_level = 3;                 ///< Of the decoder.
    int groups = 32;
    float latent_scale = 0.18215F; ///< What the denoiser's latents were multiplied by.
    float latent_shift = 0;        ///< What was taken from them before that.
    bool normalised = false;       ///< By statistics of each channel at each pixel of a patch of 2x2.
    float variance_epsilon = 1e-4F;
    bool post_quant = true;
    float epsilon = 1e-6F;
    std::vector<Colour> colours{};

    nn::GroupNorm::Options norm() const { return {groups, epsilon}; }

    /// `config` has the family's values for what the source does not say.
    static Config of(const nn::StoredSource& source, Config config);
};

/// Between the planes of a latent as the autoencoder has it and as the denoiser has it.
class LatentUnits {
public:
    LatentUnits(const nn::Parameters& parameters, const Config& config);

    void from_denoiser(std::span<float> latent, int width) const;
    void to_denoiser(std::span<float> latent, int width) const;

private:
    std::size_t statistic_of(std::size_t place, std::size_t size, int width) const;

    float scale_, shift_;
    std::vector<float> means_, deviations_; ///< [channels, 2, 2], or empty.
};

/// Attention with one head, as wide as the network, between two residual blocks.
class MiddleBlock {
public:
    MiddleBlock(const nn::Parameters& parameters, int channels, const nn::GroupNorm::Options& norm);
    Tensor operator()(Tensor x) const;

private:
    nn::ResidualBlock first_;
    nn::GroupNorm norm_;
    nn::Linear qkv_, out_;
    nn::ResidualBlock second_;
};

} // namespace tintype::vae
