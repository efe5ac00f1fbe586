#pragma once

#include "render/models/vae/decoder.h"
#include "render/nn/layers.h"
#include "render/nn/stored_source.h"

namespace tintype::vae {

/// The defaults are Stable Diffusion 1's.
struct Config {
    int latent_channels = 4;
    std::vector<int> channels = {512, 512, 256, 128}; ///< From the latent's size up; each further level doubles it.
    std::size_t blocks_per_level = 3;
    int groups = 32;
    float latent_scale = 0.18215F; ///< What the denoiser's latents were multiplied by.
    float latent_shift = 0;        ///< What was taken from them before that.
    bool normalised = false;       ///< By statistics of each channel at each pixel of a patch of 2x2.
    float variance_epsilon = 1e-4F;
    bool post_quant = true;
    float epsilon = 1e-6F;

    /// `config` has the family's values for what the source does not say.
    static Config of(const nn::StoredSource& source, Config config);
};

/// The decoder of Stable Diffusion's variational autoencoder.
class KlDecoder final : public Decoder {
public:
    KlDecoder(const nn::Parameters& parameters, const Config& config);

    const Config& config() const { return config_; }

    int latent_channels() const override { return config_.latent_channels; }
    void before(std::span<float> latent, int width) const override;
    Tensor operator()(Tensor latent) const override;

private:
    /// One head, as wide as the network.
    struct SelfAttention {
        SelfAttention(const nn::Parameters& parameters, int channels, const nn::GroupNorm::Options& options);
        Tensor operator()(Tensor x) const;

        nn::GroupNorm norm;
        nn::Linear qkv, out;
    };

    struct Level {
        std::vector<nn::ResidualBlock> blocks;
        std::optional<nn::Conv> upsample;
    };

    Config config_;
    nn::GroupNorm::Options norm_;
    std::vector<float> means_, deviations_; ///< [channels, 2, 2]
    std::optional<nn::Linear> post_quant_;
    nn::Conv conv_in_;
    nn::ResidualBlock middle1_;
    SelfAttention attention_;
    nn::ResidualBlock middle2_;
    std::vector<Level> levels_;
    nn::GroupNorm norm_out_;
    nn::Conv conv_out_;
};

} // namespace tintype::vae
