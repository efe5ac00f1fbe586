#include "render/models/flux1/model.h"

#include "backends/platform/install.h"
#include "render/models/flow/sources.h"
#include "render/models/flux1/reader.h"
#include "render/models/flux1/transformer.h"
#include "render/models/vae/open_vae.h"

namespace tintype::flux1 {
namespace {

/// Of the texts that each was trained on, in T5's tokens.
constexpr int dev_length = Reader::max_length, schnell_length = 256;

constexpr clip::Config published_clip{49408, ClipTokenizer::chunk_length, 768, 3072, 12, 12, 12,
                                      1e-5F, Activation::quick_gelu,      0,   {}};

} // namespace

std::unique_ptr<Model> open(const Checkpoint& checkpoint, const ModelParts& parts) {
    flow::Sources sources(checkpoint, parts);
    const Config config = Config::of(sources.transformer());
    const bool dev = config.fittings.told_guidance;
    const clip::Config clip = clip::Config::of(sources.text_encoder(), {});
    if (clip.positions != ClipTokenizer::chunk_length)
        sources.text_encoder().unsupported("it is a CLIP for longer texts");
    return sources.model(
        {.reader = std::make_unique<Reader>(
             ClipTokenizer(checkpoint.tokenizer), clip::TextEncoder(nn::Parameters(sources.text_encoder()), clip),
             t5::TextEncoder(sources.text_encoder_2(), t5::Config::of(sources.text_encoder_2())),
             dev ? dev_length : schnell_length),
         .transformer = std::make_unique<Transformer>(sources.transformer(), config),
         .shift = sources.shift(1, dev)});
}

std::unique_ptr<Model> published(nn::Source& source) {
    return std::make_unique<flow::FlowModel>(
        flow::FlowModel::Parts{.reader =
                                   std::make_unique<Reader>(ClipTokenizer(install::starter_model() / "tokenizer"),
                                                            clip::TextEncoder(nn::Parameters(source), published_clip),
                                                            t5::TextEncoder(source, t5::Config::xxl()), dev_length),
                               .transformer = std::make_unique<Transformer>(source, Config{}),
                               .decoder = vae::published_decoder(source, Config{}.fittings.latent_channels),
                               .shift = flow::ShiftBySize{}},
        "FLUX.1 dev");
}

} // namespace tintype::flux1
