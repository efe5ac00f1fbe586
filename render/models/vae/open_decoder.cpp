#include "render/models/vae/open_decoder.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/models/vae/kl_decoder.h"
#include "render/models/vae/tiny_decoder.h"
#include "render/weights/layout.h"

#include "render/nn/hushed_source.h"
#include <format>

namespace tintype::vae {
namespace {

/// Leaves room for values up to four million, and keeps the weights clear of f16's smallest numbers.
constexpr float loud_hush = 1.0F / 64;

Config config_for(const Layout::Latents& latents) {
    return {.latent_channels = latents.channels,
            .latent_scale = latents.scale,
            .latent_shift = latents.shift,
            .normalised = latents.normalised,
            .post_quant = latents.post_quant};
}

} // namespace

std::unique_ptr<Decoder> open_decoder(nn::StoredSource& source, std::string_view family) {
    if (source.has_module("decoder.layers"))
        return std::make_unique<TinyDecoder>(source);
    const Layout* layout = layout_of(family);
    if (!layout)
        source.unsupported("its model is of an unknown family");
    // No header tells SDXL's stock VAE from those that were retrained to fit f16, but a config may.
    const float hush = layout->latents.beyond_f16 && source.flag("force_upcast", true) ? loud_hush : 1;
    Config config = Config::of(source, config_for(layout->latents));
    config.epsilon *= hush * hush;
    // Layers that read normalised values are scaled whole. Those that read what is already small need only their
    // biases.
    nn::HushedSource hushed(source, {{"decoder.conv_in.", hush},
                                     {".conv1.", hush},
                                     {".conv2.", hush},
                                     {".to_out.0.", hush},
                                     {".conv_shortcut.bias", hush},
                                     {".upsamplers.0.conv.bias", hush}});
    return std::make_unique<KlDecoder>(nn::Parameters(hushed), config);
}

std::unique_ptr<Decoder> published_decoder(nn::Source& source, int latent_channels) {
    for (const Layout& layout : layouts())
        if (layout.latents.channels == latent_channels)
            return std::make_unique<KlDecoder>(nn::Parameters(source), config_for(layout.latents));
    throw failure(std::format("No family has latents of {} channels.", latent_channels));
}

std::unique_ptr<Decoder> open_tiny_decoder(const std::filesystem::path& path) {
    const Checkpoint checkpoint = open_checkpoint(path);
    nn::StoredSource source(checkpoint.vae, to_utf8(path));
    return std::make_unique<TinyDecoder>(source);
}

} // namespace tintype::vae
