#include "render/models/vae/tiny_decoder.h"

#include <cmath>

namespace tintype::vae {

TinyDecoder::TinyDecoder(nn::StoredSource& source)
    : latent_channels_(source.dimension("decoder.layers.0.weight", 1)),
      channels_(source.dimension("decoder.layers.0.weight", 0)),
      latent_scale_(static_cast<float>(source.number("scaling_factor", 1))),
      conv_in_(nn::Parameters(source) / "decoder.layers.0", latent_channels_, channels_) {
    source.require_config(R"({"act_fn": "relu", "upsample_fn": "nearest"})");
    // Layers are numbered straight through, and the first ReLU and each enlargement have numbers too.
    const nn::Parameters layers = nn::Parameters(source) / "decoder.layers";
    std::size_t index = 2;
    for (int size = 1; size <= pixels_per_latent; size *= 2) {
        std::vector blocks = TinyBlock::run_from(source, "decoder.layers", index, channels_);
        levels_.push_back({std::move(blocks), size < pixels_per_latent
                                                  ? nn::Conv(layers / (index + 1), channels_, channels_, nn::Bias::no)
                                                  : nn::Conv(layers / index, channels_, picture_channels)});
        index += 2;
    }
    source.require_all_used("decoder.");
}

TinyDecoder::TinyDecoder(const nn::Parameters& p)
    : latent_channels_(4), channels_(64), latent_scale_(1), conv_in_(p / "conv_in", latent_channels_, channels_) {
    const auto conv = [&](int out) { return nn::Conv(p / "conv", channels_, out); };
    for (int size = 1; size <= pixels_per_latent; size *= 2) {
        const bool last = size == pixels_per_latent;
        Level& level = levels_.emplace_back(Level{{}, conv(last ? picture_channels : channels_)});
        for (int block = 0; block < (last ? 1 : 3); ++block)
            level.blocks.emplace_back(p, channels_);
    }
}

void TinyDecoder::before(std::span<float> latent, int /*width*/) const {
    constexpr float bound = 3;
    for (float& value : latent)
        value = bound * std::tanh(value / latent_scale_ / bound);
}

Tensor TinyDecoder::operator()(Tensor latent) const {
    Tensor x = relu(conv_in_(latent));
    for (const Level& level : levels_) {
        for (const TinyBlock& block : level.blocks)
            x = block(x);
        x = &level == &levels_.back() ? level.exit(x)
                                      : level.exit.upsampled(x, 2 * x.shape().height, 2 * x.shape().width);
    }
    return x;
}

void TinyDecoder::after(std::span<float> picture) const {
    for (float& value : picture)
        value = 2 * value - 1;
}

} // namespace tintype::vae
