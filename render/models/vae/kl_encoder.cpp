#include "render/models/vae/kl_encoder.h"

#include "render/models/vae/decoder.h"

#include <format>
#include <utility>

namespace tintype::vae {

KlEncoder::KlEncoder(const nn::Parameters& p, const nn::StoredSource& stored, const Config& config)
    : latent_channels_(config.latent_channels), innermost_channels_(stored.dimension("encoder.conv_out.weight", 1)),
      units_(p, config),
      conv_in_(p / "encoder.conv_in", picture_channels, stored.dimension("encoder.conv_in.weight", 0)),
      middle_(p / "encoder.mid_block", innermost_channels_, config.norm()),
      norm_out_(p / "encoder.conv_norm_out", innermost_channels_, config.norm()),
      conv_out_(p / "encoder.conv_out", innermost_channels_, 2 * latent_channels_) {
    int in = stored.dimension("encoder.conv_in.weight", 0);
    while (levels_.size() < config.channels.size()) {
        const std::string path = std::format("encoder.down_blocks.{}", levels_.size());
        const int out = stored.dimension(path + ".resnets.0.conv1.weight", 0);
        Level& level = levels_.emplace_back();
        for (std::size_t i = 0; i < stored.count_modules(path + ".resnets"); ++i)
            level.blocks.emplace_back(p / path / "resnets" / i, std::exchange(in, out), out, config.norm());
        if (levels_.size() < config.channels.size())
            level.downsample.emplace(p / path / "downsamplers.0.conv", out, out);
    }
    if (stored.has_module("quant_conv"))
        quant_.emplace(p / "quant_conv", 2 * latent_channels_, 2 * latent_channels_);
}

Tensor KlEncoder::operator()(Tensor picture) const {
    Tensor x = conv_in_(picture);
    for (const Level& level : levels_) {
        for (const nn::ResidualBlock& block : level.blocks)
            x = block(x);
        if (level.downsample)
            x = level.downsample->halved(x);
    }
    x = conv_out_(silu(norm_out_(middle_(x))));
    return quant_ ? (*quant_)(x) : x;
}

} // namespace tintype::vae
