#include "render/pipeline/pipeline.h"

#include "render/canvas/pixels.h"
#include "render/models/vae/open_vae.h"
#include "render/pipeline/stamps.h"

#include <utility>

namespace tintype {
namespace {

/// A decode of at most this much work is cheap enough to serve as the preview.
constexpr double cheap_decode_flops = 20e9;

struct LatentSize {
    LatentSize(const Model& model, const Settings& settings)
        : channels(model.decoder().latent_channels()), height(settings.height / vae::pixels_per_latent),
          width(settings.width / vae::pixels_per_latent) {}

    int channels, height, width;
};

} // namespace

Pipeline::Preview Pipeline::decoding_previewer(const vae::Decoder& decoder, const Settings& settings,
                                               const std::stop_token& stop) {
    const LatentSize size(*loaded_->model, settings);
    const auto runner = std::make_shared<vae::DecoderRunner>(residency_, decoder, size.height, size.width, stop);
    return [runner, &settings, &stop](std::span<const float> latent) {
        const std::vector<float> planes = (*runner)(latent, stop);
        return all_finite(planes) ? std::optional(to_pixels(planes, settings.width, settings.height)) : std::nullopt;
    };
}

// It comes after the denoiser, and makes do with the memory that is left.
Pipeline::Preview Pipeline::tiny_previewer(const std::filesystem::path& file, const Settings& settings,
                                           const std::stop_token& stop) {
    if (const std::string stamp = model_stamp(file); std::exchange(loaded_->tiny_stamp, stamp) != stamp) {
        if (std::exchange(loaded_->tiny_decoder, nullptr))
            residency_.evict(Stage::decoder);
        try {
            loaded_->tiny_decoder = vae::open_tiny_decoder(file);
        } catch (const Error&) {
            return {};
        }
    }
    const vae::Decoder* decoder = loaded_->tiny_decoder.get();
    const LatentSize size(*loaded_->model, settings);
    if (decoder == nullptr || decoder->latent_channels() != size.channels || residency_.caution().refusals > 0)
        return {};
    const vae::DecoderGraph graph(*decoder, residency_.activations(Stage::decoder), size.height, size.width);
    const bool fits =
        residency_.has_room(graph) && 2 * make_plan(graph, residency_.device()).working_bytes() <= residency_.room();
    return fits ? decoding_previewer(*decoder, settings, stop) : Preview();
}

Pipeline::Preview Pipeline::previewer(const Settings& settings, const std::stop_token& stop) {
    const vae::Decoder& decoder = loaded_->model->decoder();
    const LatentSize size(*loaded_->model, settings);
    const vae::DecoderGraph graph(decoder, residency_.activations(Stage::decoder), size.height, size.width);
    // A decoder that stays loaded holds memory that the denoiser cannot evict.
    if (residency_.caution().refusals == 0 && residency_.has_room(graph) &&
        make_plan(graph, residency_.device()).flops <= cheap_decode_flops)
        return decoding_previewer(decoder, settings, stop);
    const LatentColours& colours =
        loaded_->colours ? *loaded_->colours : loaded_->colours.emplace(residency_, decoder, stop);
    if (!colours.usable())
        return {};
    return [=](std::span<const float> latent) { return colours(latent, size.height, size.width); };
}

} // namespace tintype
