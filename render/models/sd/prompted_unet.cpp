#include "render/models/sd/prompted_unet.h"

#include "render/models/guidance.h"
#include "render/sampling/noise_rules.h"
#include "render/sampling/schedule.h"

namespace tintype::sd {
namespace {

/// A1111 lays a prompt's schedules over the calls of the denoiser, of which some samplers make two in a step.
std::size_t calls_per_step(const Settings& settings) {
    constexpr std::array three_steps{3.0, 2.0, 1.0, 0.0};
    return find_sampler(settings.sampler).queries(three_steps).size() > 3 ? 2 : 1;
}

int call_number(std::span<const double> queries, std::size_t calls_per_step, std::size_t step, double sigma) {
    const std::size_t first = calls_per_step * step;
    return static_cast<int>(calls_per_step == 2 && first < queries.size() && queries[first] != sigma ? first + 1
                                                                                                     : first);
}

// LCM has learnt what guidance does, and is told the number.
bool reads_negative(const StableDiffusion& model, const Settings& settings) {
    return settings.guided() && model.unet().config().guidance_width == 0;
}

std::vector<PromptTokens> read_prompts(const ClipTokenizer& tokenizer, const Settings& settings,
                                       std::span<const PromptEmbedding> embeddings, bool with_negative) {
    const Weighting weighting = weighting_named(settings.weighting);
    const int calls = settings.steps * static_cast<int>(calls_per_step(settings));
    std::vector prompts{PromptTokens(tokenizer, Prompt(settings.prompt, weighting, embeddings), calls)};
    if (with_negative)
        prompts.emplace_back(tokenizer, Prompt(settings.negative, weighting, embeddings), calls);
    return prompts;
}

// As in diffusers, a ControlNet steers the steps that lie wholly within its range.
std::vector<float> strengths_at(std::size_t step, const Settings& settings) {
    const double steps = settings.steps, done = std::min(static_cast<double>(step), steps - 1);
    std::vector<float> strengths;
    strengths.reserve(settings.parts.controls.size());
    for (const Control& control : settings.parts.controls)
        strengths.push_back(done / steps < control.start || (done + 1) / steps > control.end
                                ? 0
                                : static_cast<float>(control.strength));
    return strengths;
}

} // namespace

PromptedUNet::PromptedUNet(const StableDiffusion& model, Residency& residency, const Settings& settings,
                           const std::stop_token& stop)
    : model_(model), read_with_(settings) {
    const bool with_negative = reads_negative(model, settings);
    // diffusers and A1111 do so; ComfyUI encodes the empty text.
    const bool blank_negative = with_negative && settings.negative.empty() && model.zeros_for_empty_negative() &&
                                weighting_named(settings.weighting) != Weighting::comfyui;
    const Embeddings embeddings = model.embeddings(settings.parts.embeddings);
    prompts_ = std::make_shared<PromptBatch>(residency, TextReader(model, settings, embeddings), model.unet(),
                                             read_prompts(model.tokenizer(), settings, embeddings.names, with_negative),
                                             blank_negative, stop);
}

std::vector<Pass> PromptedUNet::passes(const StableDiffusion& model, Residency& residency, const Settings& settings) {
    const std::vector prompts = read_prompts(model.tokenizer(), settings, {}, reads_negative(model, settings));
    const auto batch = static_cast<int>(prompts.size());
    const auto chunks =
        static_cast<int>(std::ranges::max_element(prompts, {}, &PromptTokens::chunks_per_text)->chunks_per_text());
    const Sampler& sampler = find_sampler(settings.sampler);
    const std::vector queries = sampler.queries(sampler.sigmas(
        find_schedule(settings.schedule), model.noise_levels(settings), settings.steps, find_noise(settings.noise)));

    std::vector<Pass> passes;
    for (const clip::TextEncoder& encoder : model.text_encoders())
        passes.push_back({Stage::text_encoder, encoder.graph(residency.activations(Stage::text_encoder), batch * chunks,
                                                             settings.clip_skip)});
    const Shape latents{batch, settings.height / vae::pixels_per_latent, settings.width / vae::pixels_per_latent};
    std::vector<Shortcuts> calls(queries.size());
    for (std::size_t call = 0, per_step = calls_per_step(settings); call < calls.size(); ++call)
        calls[call] = shortcuts_at(settings, call / per_step);
    std::ranges::move(unet_passes(residency, model.unet(), latents, chunks * ClipTokenizer::chunk_length, calls),
                      std::back_inserter(passes));
    return passes;
}

bool PromptedUNet::serves(const Settings& settings) const {
    const auto texts = [](const Settings& s) {
        return std::tuple(s.prompt, s.negative, s.weighting, s.clip_skip, s.guided(), s.parts.embeddings);
    };
    const auto course = [](const Settings& s) { return std::tie(s.steps, s.sampler); };
    const auto has_schedule = [&](const std::string& text) {
        return Prompt(text, weighting_named(settings.weighting)).is_scheduled();
    };
    return texts(settings) == texts(read_with_) &&
           (course(settings) == course(read_with_) ||
            !(has_schedule(settings.prompt) || has_schedule(settings.negative)));
}

Denoise PromptedUNet::denoiser(Residency& residency, const Settings& settings, std::span<const double> sigmas,
                               const std::stop_token& stop, const Guides& guides) const {
    const NoiseLevels levels = model_.noise_levels(settings);
    TimeInputs times{.height = settings.height, .width = settings.width, .cfg = settings.cfg};
    for (int call = 0; const double sigma : sigmas) {
        times.timesteps.push_back(levels.timestep(sigma));
        std::ranges::copy(prompts_->pooled(call++), std::back_inserter(times.pooled));
    }
    const auto unet = std::make_shared<UNetRunner>(
        residency, model_.unet(), prompts_->projected(), settings.height / vae::pixels_per_latent,
        settings.width / vae::pixels_per_latent, times, stop, guides.controls, all_shortcuts(settings));
    const Guidance guide{static_cast<float>(settings.cfg), static_cast<float>(settings.guidance_rescale)};

    return [unet, guide, stop, levels, prompts = prompts_, known = std::vector(sigmas.begin(), sigmas.end()),
            calls = calls_per_step(settings), settings,
            inpainting = guides.inpainting](std::span<const float> x, double sigma, std::size_t step) {
        // Two calls may have one sigma, and different texts.
        const int call = call_number(known, calls, step, sigma);
        const bool in_turn = call < std::ssize(known) && known[static_cast<std::size_t>(call)] == sigma;
        const auto found = in_turn ? known.begin() + call : std::ranges::find(known, sigma);
        if (found == known.end())
            throw failure(std::format("The sampler asked for sigma {} without announcing it.", sigma));
        const Scaling scaling = levels.scaling(sigma);
        std::vector<float> input(x.size());
        std::ranges::transform(x, input.begin(), [&](float value) { return scaling.input * value; });
        input.insert(input.end(), inpainting.begin(), inpainting.end());

        unet->prepare(strengths_at(step, settings), shortcuts_at(settings, step), stop);
        prompts->turn_to(call);
        const std::vector<float> output = (*unet)(input, static_cast<std::size_t>(found - known.begin()), stop);
        // Unguided, both are the prompt's own half.
        std::vector<float> denoised = guide(std::span(output).first(x.size()), std::span(output).last(x.size()));
        for (std::size_t i = 0; i < x.size(); ++i)
            denoised[i] = scaling.skip * x[i] + scaling.output * denoised[i];
        return denoised;
    };
}

} // namespace tintype::sd
