#include "render/models/sd/stable_diffusion.h"

#include "backends/platform/install.h"
#include "backends/platform/utf8_path.h"
#include "render/adapters/lora.h"
#include "render/models/sd/prompted_unet.h"
#include "render/models/vae/open_vae.h"
#include "render/weights/controlnets.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>
#include <numeric>

namespace tintype::sd {
namespace {

struct TextPart {
    Component Checkpoint::* component;
    std::string_view noun;
    clip::Role role;
};

std::vector<TextPart> text_parts(std::string_view family) {
    if (family == "sdxl")
        return {{&Checkpoint::text_encoder, "text encoder", clip::sdxl_first_role},
                {&Checkpoint::text_encoder_2, "second text encoder", clip::sdxl_second_role}};
    return {{&Checkpoint::text_encoder, "text encoder", family == "sd2" ? clip::sd2_role : clip::sd1_role}};
}

// Given the last timestep, an epsilon model takes its input for noise and hands it back. A v model gives minus the
// picture that it sees. The input and the threshold are A1111's.
bool predicts_v(Residency& residency, const UNet& unet, const std::stop_token& stop) {
    constexpr int side = 8, tokens = 2;
    constexpr float value = 0.5F;
    const auto filled = [](int count) { return std::vector(static_cast<std::size_t>(count), float{value}); };
    const ProjectedPrompts text(residency, unet, filled(tokens * unet.config().context_width), std::array{tokens},
                                stop);
    const std::vector<float> output = UNetRunner(residency, unet, text, side, side, {{999}},
                                                 stop)(filled(unet.config().input_channels() * side * side), 0, stop);
    const double mean = std::accumulate(output.begin(), output.end(), 0.0) / static_cast<double>(output.size());
    if (!std::isfinite(mean))
        throw Error(Error::Kind::not_finite, "The denoiser gave numbers that are not finite.",
                    "The model may be damaged: download it again.");
    return mean - value < -1;
}

void attach_controls(UNet& unet, std::span<const Control> controls, const Checkpoint& checkpoint) {
    std::map<std::filesystem::path, std::shared_ptr<const ControlNet>> opened; // A union may serve in several modes.
    for (const Control& control : controls) {
        std::shared_ptr<const ControlNet>& network = opened[control.file];
        if (!network)
            network = open_controlnet(control.file, checkpoint.family);
        if (!unet.fits(*network))
            throw bad_input(std::format("The ControlNet {} has other blocks than the UNet of {}.",
                                        to_utf8(control.file), to_utf8(checkpoint.path)),
                            "Choose one that was made for this model. Pruned models need ControlNets of their own.");
        unet.attach({network, control_mode_number(control, network->modes())});
    }
}

} // namespace

StableDiffusion::StableDiffusion(const Checkpoint& checkpoint, const ModelParts& parts)
    : noise_levels_(*checkpoint.scheduler),
      // SD2 was published in both kinds, in files that are alike.
      prediction_known_(checkpoint.family != "sd2" || !checkpoint.scheduler->empty()),
      zeros_for_empty_negative_(checkpoint.zeros_for_empty_negative), tokenizer_(checkpoint.tokenizer),
      text_side_{.path = checkpoint.path,
                 .family = checkpoint.family,
                 .text_encoder = checkpoint.text_encoder,
                 .text_encoder_2 = checkpoint.text_encoder_2} {
    const AppliedLoras applied = apply_loras(checkpoint, parts.loras);
    loras_ = applied.reports;
    const auto source_of = [&](Component Checkpoint::* component, std::string_view noun) {
        const bool given = component == &Checkpoint::vae && !parts.vae.empty();
        return nn::StoredSource(checkpoint.*component,
                                std::format("the {} of {}", noun, to_utf8(given ? parts.vae : checkpoint.path)),
                                &applied.patches);
    };

    int text_width = 0;
    bool whole_chunks = true;
    for (const TextPart& part : text_parts(checkpoint.family)) {
        nn::StoredSource source = source_of(part.component, part.noun);
        const clip::Config config = clip::Config::of(source, part.role);
        text_encoders_.emplace_back(nn::Parameters(source), config);
        text_width += config.width;
        whole_chunks = whole_chunks && config.positions == ClipTokenizer::chunk_length;
    }

    nn::StoredSource unet_source = source_of(&Checkpoint::denoiser, "UNet");
    unet_ = std::make_unique<UNet>(nn::Parameters(unet_source), UNetConfig::of(unet_source, checkpoint.family));
    unet_source.require_all_used(); // The others come with parts that drawing does not need.

    attach_controls(*unet_, parts.controls, checkpoint);

    nn::StoredSource vae_source = source_of(&Checkpoint::vae, "VAE");
    decoder_ = vae::open_decoder(vae_source, checkpoint.family);

    const UNetConfig& needs = unet_->config();
    if (!whole_chunks || text_width != needs.context_width ||
        text_encoders_.back().config().pooled_width != needs.pooled_width() ||
        decoder_->latent_channels() != needs.latent_channels)
        throw bad_input(
            std::format("The text encoder, UNet and VAE of {} do not fit each other.", to_utf8(checkpoint.path)),
            "Use the parts that were published together.");
}

StableDiffusion::StableDiffusion(const nn::Parameters& parameters, std::span<const clip::Config> text_encoders,
                                 const UNetConfig& unet, std::unique_ptr<vae::Decoder> decoder)
    : noise_levels_(nlohmann::json::object()), prediction_known_(true), zeros_for_empty_negative_(false),
      tokenizer_(install::starter_model() / "tokenizer"), unet_(std::make_unique<UNet>(parameters / "unet", unet)),
      decoder_(std::move(decoder)) {
    for (const clip::Config& config : text_encoders)
        text_encoders_.emplace_back(parameters / "text_encoder" / text_encoders_.size(), config);
}

void StableDiffusion::examine(Residency& residency, const std::stop_token& stop) {
    if (!prediction_known_ && predicts_v(residency, *unet_, stop))
        noise_levels_ = NoiseLevels(nlohmann::json{{"prediction_type", "v_prediction"}});
    prediction_known_ = true;
}

std::unique_ptr<Prompted> StableDiffusion::prompt(Residency& residency, const Settings& settings,
                                                  const std::stop_token& stop) const {
    return std::make_unique<PromptedUNet>(*this, residency, settings, stop);
}

std::vector<Pass> StableDiffusion::passes(Residency& residency, const Settings& settings) const {
    return PromptedUNet::passes(*this, residency, settings);
}

} // namespace tintype::sd
