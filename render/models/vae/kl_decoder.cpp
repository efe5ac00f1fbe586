#include "render/models/vae/kl_decoder.h"

#include <utility>

namespace tintype::vae {

KlDecoder::KlDecoder(const nn::Parameters& p, const Config& config)
    : config_(config), units_(p, config),
      conv_in_(p / "decoder.conv_in", config.latent_channels, config.channels.front()),
      middle_(p / "decoder.mid_block", config.channels.front(), config.norm()),
      norm_out_(p / "decoder.conv_norm_out", config.channels.back(), config.norm()),
      conv_out_(p / "decoder.conv_out", config.channels.back(), picture_channels) {
    if (config.post_quant)
        post_quant_.emplace(p / "post_quant_conv", config.latent_channels, config.latent_channels);
    int in = config.channels.front();
    for (const int out : config.channels) {
        const nn::Parameters block = p / "decoder.up_blocks" / levels_.size();
        Level& level = levels_.emplace_back();
        for (std::size_t i = 0; i < config.blocks_per_level; ++i)
            level.blocks.emplace_back(block / "resnets" / i, std::exchange(in, out), out, config.norm());
        if (levels_.size() < config.channels.size())
            level.upsample.emplace(block / "upsamplers.0.conv", out, out);
    }
}

Tensor KlDecoder::operator()(Tensor latent) const {
    Tensor x = middle_(conv_in_(post_quant_ ? (*post_quant_)(latent) : latent));
    for (const Level& level : levels_) {
        for (const nn::ResidualBlock& block : level.blocks)
            x = block(x);
        if (level.upsample)
            x = level.upsample->upsampled(x, 2 * x.shape().height, 2 * x.shape().width);
    }
    return conv_out_(silu(norm_out_(x)));
}

} // namespace tintype::vae
