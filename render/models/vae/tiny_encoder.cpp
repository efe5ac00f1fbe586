#include "render/models/vae/tiny_encoder.h"

#include "render/models/vae/decoder.h"

namespace tintype::vae {

TinyEncoder::TinyEncoder(nn::StoredSource& source)
    : latent_channels_(source.dimension("decoder.layers.0.weight", 1)),
      latent_scale_(static_cast<float>(source.number("scaling_factor", 1))) {
    const int channels = source.dimension("encoder.layers.0.weight", 0);
    const nn::Parameters layers = nn::Parameters(source) / "encoder.layers";
    std::size_t index = 0;
    for (int size = 1; size <= pixels_per_latent; size *= 2) {
        nn::Conv entry = size == 1 ? nn::Conv(layers / index, picture_channels, channels)
                                   : nn::Conv(layers / index, channels, channels, nn::Bias::no);
        levels_.push_back({std::move(entry), TinyBlock::run_from(source, "encoder.layers", ++index, channels)});
    }
    conv_out_.emplace(layers / index, channels, latent_channels_);
}

void TinyEncoder::before(std::span<float> picture) const {
    for (float& value : picture)
        value = (value + 1) / 2;
}

Tensor TinyEncoder::operator()(Tensor picture) const {
    Tensor x = picture;
    for (const Level& level : levels_) {
        x = level.entry(x, &level == &levels_.front() ? 1 : 2);
        for (const TinyBlock& block : level.blocks)
            x = block(x);
    }
    return (*conv_out_)(x);
}

void TinyEncoder::after(std::span<float> latent, int /*width*/) const {
    for (float& value : latent)
        value *= latent_scale_;
}

} // namespace tintype::vae
