#include "render/weights/defaults.h"

#include "render/weights/fittings.h"
#include "render/weights/layout.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <format>

namespace tintype {
namespace {

// The first row that suits decides. Distilled models need `simple`, which has diffusers' trailing timesteps.
constexpr Recipe unet_recipes[] = {
    // LCM. It reads the guidance as a number, in place of a second pass.
    {[](const Evidence& e) { return e.denoiser_has("time_embedding.cond_proj.weight"); }, 0, 4, 8, "lcm", "simple"},
    // SDXS.
    {[](const Evidence& e) {
         return e.says("sdxs") || (is_tiny(e.checkpoint.vae) && !e.denoiser_has("mid_block.resnets.0.conv1.weight"));
     },
     512, 1, 1, "euler", "simple"},
    {[](const Evidence& e) { return e.says("sd_turbo") || e.says("sdxl_turbo") || e.says("sd_xl_turbo"); }, 512, 4, 1,
     "euler_ancestral", "simple"},
    {[](const Evidence& e) { return e.says("lcm") || e.scheduler_has("_class_name", "LCMScheduler"); }, 0, 6, 1.5,
     "lcm", "simple"},
    // Lightning, Hyper-SD and the like as published, one file for each number of steps.
    {[](const Evidence& e) { return e.stated_steps() > 0; }, 0, 0, 1, "euler", "simple"},
    // Merges with a distilled model, which bear a little guidance.
    {[](const Evidence& e) {
         return e.says("turbo") || e.says("lightning") ||
                (e.says("hyper") && !e.mentions("hyperreal") && !e.mentions("hyper_real"));
     },
     0, 6, 2, "dpmpp_sde", "karras"},
    // Karras's schedule would spend most steps among the vast sigmas of zero terminal SNR.
    {[](const Evidence& e) { return e.scheduler_has("rescale_betas_zero_snr", true); }, 0, 28, 4.5, "euler", "normal"},
    {[](const Evidence& e) {
         return e.scheduler_has("timestep_spacing", "trailing") && !e.scheduler_has("prediction_type", "v_prediction");
     },
     0, 4, 1, "euler", "simple"},
    {[](const Evidence& e) { return e.checkpoint.family == "sdxl"; }, 0, 25, 6, "dpmpp_2m", "karras"},
};

std::optional<int> as_side(double pixels) {
    return pixels >= 8 && pixels <= ModelDefaults::max_side ? std::optional(static_cast<int>(pixels) / 8 * 8)
                                                            : std::nullopt;
}

// Before version 0.9, diffusers wrote a sample_size of 32 for models of 512 pixels, and it now corrects those too.
bool understates_size(const nlohmann::json& config) {
    const auto version = config.value("_diffusers_version", nlohmann::json());
    if (!version.is_string() || config.value("sample_size", nlohmann::json()) != 32)
        return false;
    const std::string text = version.get<std::string>();
    return text.size() > 3 && text.starts_with("0.") && text[2] < '9' && text[3] == '.';
}

// The UNet's sample_size counts latent pixels. Metadata has "1024x1024".
std::optional<int> trained_side(const Checkpoint& checkpoint, std::string_view resolution) {
    const nlohmann::json& config = *checkpoint.denoiser.config;
    if (const auto size = config.value("sample_size", nlohmann::json()); size.is_number() && !understates_size(config))
        return as_side(8 * size.get<double>());
    int width = 0;
    std::from_chars(resolution.data(), resolution.data() + resolution.size(), width);
    return resolution == std::format("{0}x{0}", width) ? as_side(width) : std::nullopt;
}

int family_side(const Evidence& evidence) {
    const std::string& family = evidence.checkpoint.family;
    if (family == "sd2")
        return evidence.says("512") || evidence.says("base") || evidence.scheduler_has("prediction_type", "epsilon")
                   ? 512
                   : 768;
    return family == "sd1" || family.empty() ? 512 : 1024;
}

} // namespace

ModelDefaults defaults_for(const Checkpoint& checkpoint, std::string_view name, const ModelFiles& files) {
    const auto noted = [&](std::string_view key) {
        const auto found = files.metadata.find(key);
        return found == files.metadata.end() ? std::string_view() : std::string_view(found->second).substr(0, 256);
    };
    const nlohmann::json index = index_of(files);
    const Evidence evidence{checkpoint, std::format("{}/{}", name, noted("modelspec.title")), index};
    const Layout::Transformer* transformer = transformer_of(checkpoint.family);
    const std::span recipes = transformer ? std::span(transformer->recipes) : std::span<const Recipe>(unet_recipes);
    ModelDefaults defaults{.side = family_side(evidence)};
    const auto recipe = std::ranges::find_if(recipes, [&](const Recipe& r) { return !r.suits || r.suits(evidence); });
    if (recipe != recipes.end())
        defaults = {recipe->side > 0 ? recipe->side : defaults.side,
                    evidence.stated_steps() > 0 ? evidence.stated_steps() : recipe->steps, recipe->cfg, recipe->sampler,
                    recipe->schedule};
    if (!transformer)
        defaults.side = trained_side(checkpoint, noted("modelspec.resolution")).value_or(defaults.side);
    return defaults;
}

} // namespace tintype
