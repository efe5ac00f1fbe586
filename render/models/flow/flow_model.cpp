#include "render/models/flow/flow_model.h"

#include "render/models/flow/runner.h"
#include "render/models/guidance.h"
#include "render/models/shortcuts.h"
#include "render/sampling/noise_rules.h"
#include "render/sampling/schedule.h"
#include "render/text/prompt.h"

#include <format>

namespace tintype::flow {
namespace {

class PromptedFlow final : public Prompted {
public:
    PromptedFlow(const FlowModel& model, std::vector<std::string> words, std::vector<Text> texts)
        : model_(model), words_(std::move(words)), texts_(std::move(texts)) {}

    std::uint64_t host_bytes() const override {
        std::uint64_t bytes = 0;
        for (const Text& text : texts_)
            bytes += std::span(text.states).size_bytes();
        return bytes;
    }

    bool serves(const Settings& settings) const override { return model_.words_of(settings) == words_; }

    Denoise denoiser(Residency& residency, const Settings& settings, std::span<const double> sigmas,
                     const std::stop_token& stop, const Guides& guides) const override {
        const auto runner =
            std::make_shared<Runner>(residency, model_.transformer(), texts_, FlowModel::grid_of(settings),
                                     guides.references, sigmas, settings.cfg, stop, settings.faster);
        const Guidance guide{static_cast<float>(settings.cfg), static_cast<float>(settings.guidance_rescale)};
        return [runner, guide, stop, settings, guided = texts_.size() > 1,
                known = std::vector(sigmas.begin(), sigmas.end())](std::span<const float> x, double sigma,
                                                                   std::size_t step) {
            const auto level = static_cast<std::size_t>(std::ranges::find(known, sigma) - known.begin());
            if (level == known.size())
                throw failure(std::format("The sampler asked for sigma {} without announcing it.", sigma));
            Latent flow = (*runner)(x, 0, level, stop);
            if (guided && !shortcuts_at(settings, step).unguided)
                flow = guide(flow, (*runner)(x, 1, level, stop));
            return mix(1, {x.begin(), x.end()}, -sigma, flow);
        };
    }

private:
    const FlowModel& model_;
    std::vector<std::string> words_;
    std::vector<Text> texts_; ///< One for each of those.
};

std::string without_tags(const std::string& prompt, const Settings& settings) {
    return settings.weighting == "plain" ? prompt : Prompt(prompt, Weighting::tags_only).text_at(1, 1);
}

} // namespace

FlowModel::FlowModel(Parts parts, std::string_view name) : parts_(std::move(parts)) {
    const Transformer::Fittings needs = transformer().fittings();
    if (reader().text_width() != needs.text_width || reader().pooled_width() != needs.pooled_width ||
        parts_.decoder->latent_channels() != needs.latent_channels)
        throw bad_input(std::format("The text encoder, transformer and VAE of {} do not fit each other.", name),
                        "Use the parts that were published together.");
}

Grid FlowModel::grid_of(const Settings& settings) {
    constexpr int multiple = vae::pixels_per_latent * Grid::patch_side;
    for (const int side : {settings.width, settings.height})
        if (const int above = (side / multiple + 1) * multiple; side % multiple != 0)
            throw bad_input(
                std::format("This model draws sides that are multiples of {}, and {} is not.", multiple, side),
                std::format("Use {}.", above));
    return {settings.height / multiple, settings.width / multiple};
}

NoiseLevels FlowModel::noise_levels(const Settings& settings) const {
    return NoiseLevels::flow(parts_.shift(grid_of(settings).tokens(), settings.steps));
}

LatentShape FlowModel::latent_shape(const Settings& settings) const {
    LatentShape shape = Model::latent_shape(settings);
    shape.drawn_in_patches = parts_.noise_in_patches;
    return shape;
}

std::vector<std::string> FlowModel::words_of(const Settings& settings) const {
    std::vector words{without_tags(settings.prompt, settings)};
    if (settings.guided() && !transformer().fittings().told_guidance)
        words.push_back(without_tags(settings.negative, settings));
    return words;
}

std::unique_ptr<Prompted> FlowModel::prompt(Residency& residency, const Settings& settings,
                                            const std::stop_token& stop) const {
    return std::move(prompts(residency, {&settings, 1}, stop).front());
}

std::vector<std::unique_ptr<Prompted>> FlowModel::prompts(Residency& residency, std::span<const Settings> pictures,
                                                          const std::stop_token& stop) const {
    std::vector<std::string> distinct;
    std::map<std::string, std::size_t> places;
    for (const Settings& settings : pictures)
        for (const std::string& words : words_of(settings))
            if (places.emplace(words, distinct.size()).second)
                distinct.push_back(words);
    const std::vector<Text> read = reader()(residency, distinct, stop);

    std::vector<std::unique_ptr<Prompted>> all;
    for (const Settings& settings : pictures) {
        std::vector<Text> texts;
        for (const std::string& words : words_of(settings))
            texts.push_back(read[places[words]]);
        all.push_back(std::make_unique<PromptedFlow>(*this, words_of(settings), std::move(texts)));
    }
    return all;
}

std::vector<Pass> FlowModel::passes(Residency& residency, const Settings& settings) const {
    std::vector<Pass> all;
    std::vector<Text> texts;
    for (const std::string& words : words_of(settings)) {
        auto [graph, blank] = reader().rehearse(residency.activations(Stage::text_encoder), words);
        all.push_back({Stage::text_encoder, std::move(graph)});
        texts.push_back(std::move(blank));
    }
    const Sampler& sampler = find_sampler(settings.sampler);
    const std::vector sigmas = sampler.queries(sampler.sigmas(find_schedule(settings.schedule), noise_levels(settings),
                                                              settings.steps, find_noise(settings.noise)));
    const std::vector references(settings.references.size(), grid_of(settings)); // Their sizes are not known yet.
    std::ranges::move(Runner::passes(residency.activations(Stage::denoiser), transformer(), texts, grid_of(settings),
                                     references, sigmas, settings.faster),
                      std::back_inserter(all));
    for (std::size_t call = 0; call < sigmas.size() && texts.size() > 1; ++call)
        all.back().runs -= shortcuts_at(settings, call * settings.steps / sigmas.size()).unguided ? 1 : 0;
    return all;
}

} // namespace tintype::flow
