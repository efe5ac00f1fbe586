#include "render/pipeline/bench_cases.h"

#include "render/canvas/pixels.h"
#include "render/forecast/forecast.h"
#include "render/models/sd/unet_runner.h"
#include "render/models/upscale/rrdb.h"
#include "render/models/upscale/runner.h"
#include "render/models/vae/decoder_runner.h"
#include "render/models/vae/kl_decoder.h"
#include "render/nn/seeded_source.h"
#include "render/sampling/noise.h"

#include <format>

namespace tintype {
namespace {

std::vector<float> noise(std::size_t count) {
    std::vector<float> values(count);
    Noise(0).fill(values);
    return values;
}

/// It is enough to show that a picture is not blank. Both networks refuse values that are not finite.
std::vector<float> first_row(const Pixels& picture) {
    std::vector<float> changes(picture.at(0, 0), picture.at(0, 1));
    for (float& level : changes)
        level -= static_cast<float>(picture.rgb.front());
    return changes;
}

template <sd::UNetConfig (*config_of)(), bool Steered = false>
BenchCase guided_unet(nn::Source& source, int side, bool rough) {
    static constexpr int tokens = 77;
    const auto unet = std::make_shared<sd::UNet>(nn::Parameters(source), config_of());
    if (Steered)
        unet->attach({std::make_shared<sd::ControlNet>(nn::Parameters(source), sd::ControlNet::Config{config_of()})});
    const auto load = [=](Residency& residency, const std::stop_token& stop) -> BenchCase::Call {
        const sd::UNetConfig& config = unet->config();
        const sd::ProjectedPrompts prompts(residency, *unet, noise(2 * tokens * config.context_width),
                                           std::array{tokens, tokens}, stop);
        const int pixels = side * vae::pixels_per_latent;
        const sd::TimeInputs times{{500}, noise(2 * config.pooled_width()), pixels, pixels};
        const std::vector pictures(unet->controls().size(), noise(Steered ? 3 * pixels * pixels : 0));
        const auto runner = std::make_shared<sd::UNetRunner>(residency, *unet, prompts, side, side, times, stop,
                                                             pictures, Shortcuts{rough});
        return [unet, runner, stop, x = noise(config.latent_channels * side * side)] { return (*runner)(x, 0, stop); };
    };
    return {load, [=](Residency& residency) {
                return sd::unet_passes(residency, *unet, {2, side, side}, tokens, std::array{Shortcuts{rough}});
            }};
}

BenchCase decoder(nn::Source& source, int side, bool /*rough*/) {
    const auto network = std::make_shared<vae::KlDecoder>(nn::Parameters(source), vae::Config{.latent_scale = 1});
    const auto load = [=](Residency& residency, const std::stop_token& stop) -> BenchCase::Call {
        const auto runner = std::make_shared<vae::DecoderRunner>(residency, *network, side, side, stop);
        return [network, runner, stop, z = noise(network->latent_channels() * side * side)] {
            return first_row(runner->pixels(z, stop));
        };
    };
    return {load, [=](Residency& residency) { return std::vector{decoder_pass(residency, *network, side, side)}; }};
}

BenchCase upscaler(nn::Source& source, int side, bool /*rough*/) {
    const auto network = std::make_shared<upscale::Rrdb>(source, upscale::Rrdb::Config());
    const auto graph = [=](Residency& residency) {
        return upscale::graph_for(*network, residency.activations(Stage::decoder), side, side);
    };
    const auto load = [=](Residency& residency, const std::stop_token& stop) -> BenchCase::Call {
        const auto executable = std::make_shared<Executable>(graph(residency)->load(residency, Stage::decoder, stop));
        return [=, picture = to_pixels(noise(3 * side * side), side, side)] {
            return first_row(upscale::run(*network, *executable, picture, stop));
        };
    };
    return {load, [=](Residency& residency) { return std::vector<Pass>{{Stage::decoder, graph(residency)}}; }};
}

// With its chat template, the prompt is under 32 tokens for any model that does not pad it.
BenchCase unguided_call(const std::shared_ptr<const Model>& model, bool rough) {
    const Settings settings{.prompt = "a red fox in the snow",
                            .steps = 1,
                            .cfg = 1,
                            .schedule = "simple",
                            .width = 1024,
                            .height = 1024,
                            .faster = rough};
    const auto load = [=](Residency& residency, const std::stop_token& stop) -> BenchCase::Call {
        const std::vector sigmas = denoiser_queries(*model, settings);
        const std::shared_ptr<const Prompted> prompted = model->prompt(residency, settings, stop);
        return
            [model, prompted, denoise = prompted->denoiser(residency, settings, sigmas, stop), sigma = sigmas.front(),
             x = noise(model->latent_shape(settings).size())] { return denoise(x, sigma, 0); };
    };
    return {load, [=](Residency& residency) { return model->passes(residency, settings); }};
}

struct FixedCase {
    std::string_view name;
    BenchCase (*make)(nn::Source&, int side, bool rough);
    int side; ///< Of what the network reads.
};

constexpr std::array fixed_cases{
    FixedCase{"sd15", guided_unet<sd::UNetConfig::sd1>, 64},
    FixedCase{"sdxl", guided_unet<sd::UNetConfig::sdxl>, 128},
    FixedCase{"sd15-control", guided_unet<sd::UNetConfig::sd1, true>, 64},
    FixedCase{"sdxl-control", guided_unet<sd::UNetConfig::sdxl, true>, 128},
    FixedCase{"rrdb", upscaler, 512},
    FixedCase{"vae512", decoder, 64},
    FixedCase{"vae1024", decoder, 128},
};

} // namespace

BenchCase bench_case(std::string_view name, std::string_view weights, bool rough) {
    const auto* fixed = std::ranges::find(fixed_cases, name, &FixedCase::name);
    const DType published_type = fixed != fixed_cases.end() ? DType::f16 : DType::bf16;
    nn::SeededSource source({weights.empty() ? published_type : nn::seeded_type(weights)});
    if (fixed != fixed_cases.end())
        return fixed->make(source, fixed->side, rough);
    if (std::unique_ptr<Model> model = published_model(name, source))
        return unguided_call(std::move(model), rough);

    std::string choices;
    for (const FixedCase& row : fixed_cases)
        choices += std::format("{}{}", choices.empty() ? "" : ", ", row.name);
    for (const std::string_view other : published_names())
        if (std::ranges::count(fixed_cases, other, &FixedCase::name) == 0)
            choices += std::format(", {}", other);
    throw bad_input(std::format("There is no benchmark called \"{}\".", name),
                    std::format("Choose one of: {}.", choices));
}

} // namespace tintype
