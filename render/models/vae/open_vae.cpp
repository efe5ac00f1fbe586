#include "render/models/vae/open_vae.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/models/vae/kl_decoder.h"
#include "render/models/vae/kl_encoder.h"
#include "render/models/vae/tiny_decoder.h"
#include "render/models/vae/tiny_encoder.h"
#include "render/nn/hushed_source.h"
#include "render/weights/layout.h"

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
            .post_quant = latents.post_quant,
            .colours = latents.colours};
}

/// Either half of a variational autoencoder.
struct HushedVae {
    // Layers that read normalised values are scaled whole. Those that read what is already small need only their
    // biases.
    HushedVae(nn::StoredSource& stored, const Layout::Latents& latents)
        // No header tells SDXL's stock VAE from those that were retrained to fit f16, but a config may.
        : hush(latents.beyond_f16 && stored.flag("force_upcast", true) ? loud_hush : 1),
          config(Config::of(stored, config_for(latents))), source(stored, {{"coder.conv_in.", hush},
                                                                           {".conv1.", hush},
                                                                           {".conv2.", hush},
                                                                           {".to_out.0.", hush},
                                                                           {".conv_shortcut.bias", hush},
                                                                           {"samplers.0.conv.bias", hush}}) {
        config.epsilon *= hush * hush;
    }

    float hush;
    Config config;
    nn::HushedSource source;
};

const Layout::Latents& latents_of(const nn::StoredSource& source, std::string_view family) {
    const Layout* layout = layout_of(family);
    if (!layout)
        source.unsupported("its model is of an unknown family");
    return layout->latents;
}

} // namespace

std::unique_ptr<Decoder> open_decoder(nn::StoredSource& source, std::string_view family) {
    if (source.has_module("decoder.layers"))
        return std::make_unique<TinyDecoder>(source);
    HushedVae vae(source, latents_of(source, family));
    return std::make_unique<KlDecoder>(nn::Parameters(vae.source), vae.config);
}

std::unique_ptr<Encoder> open_encoder(const std::filesystem::path& model, const ModelParts& parts) {
    const Checkpoint checkpoint = open_checkpoint(model, parts);
    const std::string title = "the VAE of " + to_utf8(parts.vae.empty() ? model : parts.vae);
    nn::StoredSource source(checkpoint.vae, title);
    if (!source.has_module("encoder"))
        throw bad_input(std::format("To start from a picture takes an encoder, and {} has only a decoder.", title),
                        "Choose a whole VAE for this model, under Advanced or with --vae.");
    if (source.has_module("encoder.layers"))
        return std::make_unique<TinyEncoder>(source);
    HushedVae vae(source, latents_of(source, checkpoint.family));
    return std::make_unique<KlEncoder>(nn::Parameters(vae.source), source, vae.config);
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
