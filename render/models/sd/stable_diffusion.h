#pragma once

#include "render/adapters/embedding.h"
#include "render/models/clip/text_encoder.h"
#include "render/models/model.h"
#include "render/models/sd/unet.h"
#include "render/text/clip_tokenizer.h"

namespace tintype::sd {

/// One CLIP or two, a UNet and a decoder: Stable Diffusion 1, 2 and XL, and what was distilled from them.
class StableDiffusion final : public Model {
public:
    /// The checkpoint already has the parts' VAE, text encoders and prediction.
    explicit StableDiffusion(const Checkpoint& checkpoint, const ModelParts& parts = {});
    /// Of these shapes, with the standard tokenizer and noise levels.
    StableDiffusion(const nn::Parameters& parameters, std::span<const clip::Config> text_encoders,
                    const UNetConfig& unet, std::unique_ptr<vae::Decoder> decoder);

    NoiseLevels noise_levels(const Settings& /*settings*/) const override { return noise_levels_; }
    const ClipTokenizer& tokenizer() const { return tokenizer_; }
    std::span<const clip::TextEncoder> text_encoders() const { return text_encoders_; }
    const UNet& unet() const { return *unet_; }
    const vae::Decoder& decoder() const override { return *decoder_; }
    bool inpaints() const override { return unet_->config().inpaints; }
    bool reuses_features() const override { return true; }
    bool zeros_for_empty_negative() const { return zeros_for_empty_negative_; }
    std::vector<LoraReport> loras() const override { return loras_; }
    Embeddings embeddings(std::span<const NamedEmbedding> files) const { return read_embeddings(text_side_, files); }

    void examine(Residency& residency, const std::stop_token& stop) override;
    std::unique_ptr<Prompted> prompt(Residency& residency, const Settings& settings,
                                     const std::stop_token& stop) const override;
    std::vector<Pass> passes(Residency& residency, const Settings& settings) const override;

private:
    NoiseLevels noise_levels_;
    bool prediction_known_;
    bool zeros_for_empty_negative_;
    ClipTokenizer tokenizer_;
    std::vector<clip::TextEncoder> text_encoders_;
    std::unique_ptr<UNet> unet_;
    std::unique_ptr<vae::Decoder> decoder_;
    std::vector<LoraReport> loras_;
    Checkpoint text_side_; ///< What embeddings must fit.
};

} // namespace tintype::sd
