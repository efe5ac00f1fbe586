#include "render/models/zimage/model.h"

#include "render/models/flow/qwen_reader.h"
#include "render/models/flow/sources.h"
#include "render/models/vae/open_vae.h"
#include "render/models/zimage/transformer.h"

namespace tintype::zimage {
namespace {

constexpr double turbo_shift = 3;

std::unique_ptr<flow::Reader> reader_of(nn::Source& source, const qwen::Config& config) {
    return std::make_unique<flow::QwenReader>(
        source, config, flow::QwenReader::Manner{.taps = {config.layers - 1}, .thinking = true, .padded = false});
}

} // namespace

std::unique_ptr<Model> open(const Checkpoint& checkpoint, const ModelParts& parts) {
    flow::Sources sources(checkpoint, parts);
    return sources.model(
        {.reader = reader_of(sources.text_encoder(), qwen::Config::of(sources.text_encoder())),
         .transformer = std::make_unique<Transformer>(sources.transformer(), Config::of(sources.transformer())),
         .shift = sources.shift(turbo_shift, false)});
}

std::unique_ptr<Model> published(nn::Source& source) {
    return std::make_unique<flow::FlowModel>(
        flow::FlowModel::Parts{.reader = reader_of(source, qwen::Config::qwen3_4b()),
                               .transformer = std::make_unique<Transformer>(source, Config{}),
                               .decoder = vae::published_decoder(source, Config{}.latent_channels),
                               .shift = [](int /*tokens*/, int /*steps*/) { return turbo_shift; }},
        "Z-Image Turbo");
}

} // namespace tintype::zimage
