#include "render/models/sd/published.h"

#include "render/models/sd/stable_diffusion.h"
#include "render/models/vae/kl_decoder.h"
#include "render/models/vae/tiny_decoder.h"

namespace tintype::sd {
namespace {

std::unique_ptr<Model> with_vae(nn::Source& source, std::initializer_list<clip::Config> text, const UNetConfig& unet) {
    const nn::Parameters parameters(source);
    return std::make_unique<StableDiffusion>(parameters, text, unet,
                                             std::make_unique<vae::KlDecoder>(parameters / "vae", vae::Config{}));
}

std::unique_ptr<Model> with_two_clips(nn::Source& source, const UNetConfig& unet) {
    return with_vae(source,
                    {clip::Config::published(768, 12, clip::sdxl_first_role),
                     clip::Config::published(1280, 32, clip::sdxl_second_role)},
                    unet);
}

} // namespace

std::unique_ptr<Model> published_sd15(nn::Source& source) {
    return with_vae(source, {clip::Config::published(768, 12, clip::sd1_role)}, UNetConfig::sd1());
}

std::unique_ptr<Model> published_sdxs(nn::Source& source) {
    const nn::Parameters parameters(source);
    return std::make_unique<StableDiffusion>(parameters, std::array{clip::Config::published(768, 12, clip::sd1_role)},
                                             UNetConfig::tiny(),
                                             std::make_unique<vae::TinyDecoder>(parameters / "vae"));
}

std::unique_ptr<Model> published_sd21(nn::Source& source) {
    return with_vae(source, {clip::Config::published(1024, 24, clip::sd2_role)}, UNetConfig::sd2());
}

std::unique_ptr<Model> published_sdxl(nn::Source& source) {
    return with_two_clips(source, UNetConfig::sdxl());
}

std::unique_ptr<Model> published_vega(nn::Source& source) {
    return with_two_clips(source, UNetConfig::vega());
}

} // namespace tintype::sd
