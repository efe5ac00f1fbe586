#include "render/models/vae/open_decoder.h"

#include "backends/platform/utf8_path.h"
#include "render/models/vae/kl_decoder.h"
#include "render/models/vae/tiny_decoder.h"
#include "render/nn/hushed_source.h"

namespace tintype::vae {
namespace {

constexpr float sdxl_latent_scale = 0.13025F;
/// Leaves room for values up to four million, and keeps the weights clear of f16's smallest numbers.
constexpr float sdxl_hush = 1.0F / 64;

} // namespace

std::unique_ptr<Decoder> open_decoder(nn::StoredSource& source, std::string_view family) {
    if (source.has_module("decoder.layers"))
        return std::make_unique<TinyDecoder>(source);
    // No header tells SDXL's stock VAE from those that were retrained to fit f16, but a config may.
    const bool sdxl = family == "sdxl";
    const float hush = sdxl && source.flag("force_upcast", true) ? sdxl_hush : 1;
    Config config = Config::of(source, sdxl ? Config{.latent_scale = sdxl_latent_scale} : Config{});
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

std::unique_ptr<Decoder> open_tiny_decoder(const std::filesystem::path& path) {
    const Checkpoint checkpoint = open_checkpoint(path);
    nn::StoredSource source(checkpoint.vae, to_utf8(path));
    return std::make_unique<TinyDecoder>(source);
}

} // namespace tintype::vae
