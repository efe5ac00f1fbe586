#include "render/pipeline/pipeline.h"

#include "render/canvas/pixels.h"
#include "render/models/vae/open_vae.h"
#include "render/pipeline/tiled.h"

#include <cmath>

namespace tintype {
namespace {

/// Of the sides that every family's autoencoder and denoiser take.
constexpr int safe_multiple = 16;

int latent_side(int pixels) {
    return pixels / vae::pixels_per_latent;
}

int rounded_down(double side) {
    return std::max(1, static_cast<int>(side) / safe_multiple) * safe_multiple;
}

/// At its own size, up to the megapixel that FLUX.2 has learnt from.
Pixels as_reference(const Pixels& picture) {
    constexpr double most_pixels = 1024 * 1024;
    const double scale = std::min(1.0, std::sqrt(most_pixels / picture.width / picture.height));
    return fitted(picture, rounded_down(picture.width * scale), rounded_down(picture.height * scale));
}

} // namespace

Latent Pipeline::encode(const Task& task, std::span<const float> planes, int width, int height) {
    if (!loaded_->encoder)
        loaded_->encoder = vae::open_encoder(task.settings.model, task.settings.parts);
    const vae::Encoder& encoder = *loaded_->encoder;
    Latent latent;
    within_range(Stage::decoder, task.observer, [&] {
        latent.assign(static_cast<std::size_t>(encoder.latent_channels()) * latent_side(width) * latent_side(height),
                      0);
        for (const Tile& tile : autoencoder_tiles(width, height, task.settings.tile > 0)) {
            const Tile part = tile.enlarged(vae::pixels_per_latent);
            residency_.insist([&] {
                tile.lay(vae::encode_picture(residency_, encoder, cropped(planes, width, height, part), part.width,
                                             part.height, task.stop),
                         latent, latent_side(width), latent_side(height));
            });
        }
        require_finite(latent, "The encoder");
    });
    return latent;
}

Pixels Pipeline::enlarged(const Task& task, const Pixels& picture, int width, int height) {
    enlarger_.choose(residency_, task.settings);
    Pixels result;
    residency_.insist([&] { result = enlarger_(residency_, picture, width, height, task.stop); });
    return result;
}

Latent Pipeline::enlarged_latent(const Task& task, const Pixels& picture, const Settings& size) {
    const int width = rounded_down(picture.width), height = rounded_down(picture.height);
    return stretched(encode(task, to_planes(resized(picture, width, height)), width, height), latent_side(width),
                     latent_side(height), latent_side(size.width), latent_side(size.height));
}

// `source_planes` are those of the picture that is repainted, if one is.
Guides Pipeline::guides_for(const Task& task, const Settings& size, std::vector<float> source_planes) {
    Guides guides;
    if (loaded_->model->inpaints()) { // Without a mask it is told to repaint all of a grey picture.
        const Settings seen = as_one_tile(size);
        guides.inpainting = task.canvas.repainted(latent_side(seen.width), latent_side(seen.height));
        guides.inpainting.resize(static_cast<std::size_t>(latent_side(seen.width)) * latent_side(seen.height), 1);
        const std::vector hidden = task.canvas.repainted(seen.width, seen.height);
        source_planes.resize(std::size_t{3} * seen.width * seen.height);
        for (std::size_t i = 0; i < source_planes.size(); ++i)
            source_planes[i] *= hidden.empty() ? 0 : 1 - hidden[i % hidden.size()];
        std::ranges::copy(encode(task, source_planes, seen.width, seen.height), std::back_inserter(guides.inpainting));
    }
    for (std::size_t i = 0; i < size.parts.controls.size(); ++i)
        guides.controls.push_back(to_planes(task.canvas.control_picture(i, size.width, size.height), 0));
    for (const Pixels& given : task.given.references) {
        const Pixels picture = as_reference(given);
        guides.references.push_back(
            {picture.width, picture.height, encode(task, to_planes(picture), picture.width, picture.height)});
    }
    return guides;
}

Pipeline::Course Pipeline::first_course(const Task& task) {
    const Settings& settings = task.settings;
    announce(settings);
    Course course{0, settings};
    std::vector<float> planes;
    if (!settings.source.image.empty()) {
        const Pixels part = task.canvas.part();
        const bool grows = part.width < settings.width;
        if (grows)
            task.observer.progress(Phase::enlarging, 0);
        course.strength = settings.source.strength;
        planes = to_planes(enlarged(task, part, settings.width, settings.height));
        course.picture = grows && settings.upscaler == Settings::latent_upscaler && !settings.source.repaints()
                             ? enlarged_latent(task, part, settings)
                             : encode(task, planes, settings.width, settings.height);
        if (!loaded_->model->inpaints()) // One that does has learnt to keep the rest.
            course.repainted = task.canvas.repainted(latent_side(settings.width), latent_side(settings.height));
    }
    course.guides = guides_for(task, settings, std::move(planes));
    return course;
}

Pipeline::Course Pipeline::second_course(const Task& task, const SamplerState& state) {
    const Settings& first = task.settings;
    Course course{1, first.second_pass(), first.hires.strength};
    const int width = course.settings.width, height = course.settings.height;
    if (state.pass == 0) { // A pass that is resumed needs no start.
        task.observer.progress(Phase::enlarging, first.steps);
        course.picture =
            first.upscaler == Settings::latent_upscaler
                ? stretched(state.x, latent_side(first.width), latent_side(first.height), latent_side(width),
                            latent_side(height))
                : encode(task, to_planes(enlarged(task, decode(task, state.x, first), width, height)), width, height);
    }
    announce(course.settings);
    course.guides = guides_for(task, course.settings, {});
    return course;
}

} // namespace tintype
