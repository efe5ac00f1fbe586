#include "render/models/flux2/model.h"

#include "render/models/flow/qwen_reader.h"
#include "render/models/flow/sources.h"
#include "render/models/flux2/transformer.h"
#include "render/models/vae/open_vae.h"

namespace tintype::flux2 {
namespace {

// Its makers fitted the shift's logarithm to the picture's size twice, for 10 steps and for 200. Beyond about a
// megapixel the second line serves alone.
double fitted_shift(int tokens, int steps) {
    const double at_10 = 8.73809524e-5 * tokens + 1.89833333, at_200 = 1.6927e-4 * tokens + 0.45666666;
    return std::exp(tokens > 4300 ? at_200 : std::lerp(at_10, at_200, (steps - 10) / 190.0));
}

flow::FlowModel::Parts parts_of(nn::Source& text_encoder, const qwen::Config& text_config, nn::Source& transformer,
                                const Config& config) {
    const flow::QwenReader::Manner manner{.taps = {9, 18, 27}, .thinking = false, .padded = true};
    return {.reader = std::make_unique<flow::QwenReader>(text_encoder, text_config, manner),
            .transformer = std::make_unique<Transformer>(transformer, config),
            .shift = fitted_shift,
            .noise_in_patches = true};
}

} // namespace

std::unique_ptr<Model> open(const Checkpoint& checkpoint, const ModelParts& parts) {
    flow::Sources sources(checkpoint, parts);
    return sources.model(parts_of(sources.text_encoder(), qwen::Config::of(sources.text_encoder()),
                                  sources.transformer(), Config::of(sources.transformer())));
}

std::unique_ptr<Model> published(nn::Source& source) {
    flow::FlowModel::Parts parts = parts_of(source, qwen::Config::qwen3_4b(), source, {});
    parts.decoder = vae::published_decoder(source, Config{}.fittings.latent_channels);
    return std::make_unique<flow::FlowModel>(std::move(parts), "FLUX.2 klein 4B");
}

} // namespace tintype::flux2
