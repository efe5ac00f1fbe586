#include "render/models/model.h"

#include "render/models/flux1/model.h"
#include "render/models/flux2/model.h"
#include "render/models/sd/published.h"
#include "render/models/sd/stable_diffusion.h"
#include "render/models/zimage/model.h"
#include "render/weights/controlnets.h"
#include "render/weights/model_info.h"

#include <format>

namespace tintype {
namespace {

struct Family {
    std::string_view name;
    std::unique_ptr<Model> (*open)(const Checkpoint&, const ModelParts&);
    std::string_view published_name; ///< Of a model for benchmarks and forecasts. A family has a row for each.
    std::unique_ptr<Model> (*published)(nn::Source&) = nullptr;
};

template <class T>
std::unique_ptr<Model> open_as(const Checkpoint& checkpoint, const ModelParts& parts) {
    return std::make_unique<T>(checkpoint, parts);
}

constexpr std::array families{
    Family{"sd1", open_as<sd::StableDiffusion>, "sd15", sd::published_sd15},
    Family{"sd1", open_as<sd::StableDiffusion>, "sdxs", sd::published_sdxs},
    Family{"sd2", open_as<sd::StableDiffusion>, "sd21", sd::published_sd21},
    Family{"sdxl", open_as<sd::StableDiffusion>, "sdxl", sd::published_sdxl},
    Family{"sdxl", open_as<sd::StableDiffusion>, "vega", sd::published_vega},
    Family{"zimage", zimage::open, "zimage", zimage::published},
    Family{"flux2", flux2::open, "klein4b", flux2::published},
    Family{"flux1", flux1::open, "flux1", flux1::published},
};

} // namespace

LatentShape Model::latent_shape(const Settings& settings) const {
    return {std::size_t(decoder().latent_channels()), std::size_t(settings.height / vae::pixels_per_latent),
            std::size_t(settings.width / vae::pixels_per_latent)};
}

std::vector<std::unique_ptr<Prompted>> Model::prompts(Residency& residency, std::span<const Settings> pictures,
                                                      const std::stop_token& stop) const {
    std::vector<std::unique_ptr<Prompted>> all;
    for (const Settings& settings : pictures)
        all.push_back(prompt(residency, settings, stop));
    return all;
}

std::vector<std::string_view> published_names() {
    std::vector<std::string_view> names;
    for (const Family& family : families)
        if (family.published != nullptr)
            names.push_back(family.published_name);
    return names;
}

std::unique_ptr<Model> published_model(std::string_view name, nn::Source& source) {
    const auto* family = std::ranges::find(families, name, &Family::published_name);
    return family == families.end() || family->published == nullptr ? nullptr : family->published(source);
}

std::unique_ptr<Model> open_model(const std::filesystem::path& path, const ModelParts& parts) {
    const ModelInfo info = describe_model(path);
    require_drawable(info, parts);
    for (const Control& control : parts.controls) // Some families have none.
        open_controlnet_file(control.file, info.family);
    const auto* family = std::ranges::find(families, info.family, &Family::name);
    if (family == families.end())
        throw failure(std::format("No network is registered for the {} family.", info.family));
    return family->open(open_checkpoint(path, parts), parts);
}

} // namespace tintype
