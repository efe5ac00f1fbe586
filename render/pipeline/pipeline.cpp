#include "render/pipeline/pipeline.h"

#include "render/pipeline/pixels.h"
#include "render/sampling/schedule.h"

#include <chrono>

namespace tintype {
namespace {

using Clock = std::chrono::steady_clock;

/// A decode of at most this much work is cheap enough to serve as the preview.
constexpr double cheap_decode_flops = 20e9;
/// Previews come at most this often, and take at most a third of the time.
constexpr auto preview_interval = std::chrono::milliseconds(40);
constexpr int preview_rest = 2;

/// Of a model's file, or of what lies in its folder and in the folders of its networks.
std::vector<std::filesystem::file_time_type> modification_times(const std::filesystem::path& path) {
    std::error_code ignored; // open_model has the better words for it.
    std::vector times{std::filesystem::last_write_time(path, ignored)};
    constexpr auto options = std::filesystem::directory_options::follow_directory_symlink;
    for (std::filesystem::recursive_directory_iterator entry(path, options, ignored), end; entry != end;
         entry.increment(ignored)) {
        times.push_back(entry->last_write_time(ignored));
        if (entry.depth() > 0)
            entry.disable_recursion_pending();
    }
    return times;
}

bool same_prompt(const Settings& a, const Settings& b) {
    return a.prompt == b.prompt && a.negative == b.negative && a.clip_skip == b.clip_skip && a.guided() == b.guided();
}

} // namespace

void Pipeline::load(const std::filesystem::path& path) {
    const std::vector modified = modification_times(path);
    if (loaded_ && loaded_->path == path && loaded_->modified == modified)
        return;
    loaded_ = std::make_unique<Loaded>(path, modified, open_model(path));
    residency_.evict_all();
}

void Pipeline::encode(const Settings& settings, const std::stop_token& stop) {
    if (loaded_->prompted && same_prompt(loaded_->prompted_with, settings))
        return;
    loaded_->prompted.reset();
    loaded_->prompted = loaded_->model->prompt(residency_, settings, stop);
    loaded_->prompted_with = settings;
}

Pipeline::Preview Pipeline::previewer(const Graph& decoder_graph, int height, int width, const std::stop_token& stop) {
    const vae::Decoder& decoder = loaded_->model->decoder();
    if (residency_.has_room(decoder_graph) &&
        make_plan(decoder_graph, residency_.device()).flops <= cheap_decode_flops) {
        const auto runner = std::make_shared<vae::DecoderRunner>(residency_, decoder, height, width, stop);
        return [=, factor = decoder.config().pixels_per_latent()](std::span<const float> latent) {
            return to_pixels((*runner)(latent, stop), width * factor, height * factor);
        };
    }
    const LatentColours& colours =
        loaded_->colours ? *loaded_->colours : loaded_->colours.emplace(residency_, decoder, stop);
    return [=](std::span<const float> latent) { return colours(latent, height, width); };
}

std::vector<float> Pipeline::sample(const Settings& settings, std::size_t size, const Preview& preview,
                                    const Observer& observer, const std::stop_token& stop) {
    const Sampler& sampler = find_sampler(settings.sampler);
    const std::vector sigmas = find_schedule(settings.schedule).sigmas(loaded_->model->noise_levels(), settings.steps);
    const Denoise network = loaded_->prompted->denoiser(residency_, settings, sampler.queries(sigmas), stop);

    Clock::time_point preview_due = Clock::now();
    const Denoise denoise = [&](std::span<const float> x, double sigma) {
        std::vector<float> denoised = network(x, sigma);
        require_finite(denoised, "The denoiser");
        if (const Clock::time_point start = Clock::now(); preview && start >= preview_due) {
            observer.preview(preview(denoised));
            const Clock::time_point end = Clock::now();
            preview_due = end + std::max<Clock::duration>(preview_interval, preview_rest * (end - start));
        }
        return denoised;
    };

    SamplerState state(settings.seed, size, sigmas.front());
    observer.progress(Phase::sampling, 0);
    for (int step = 1; step <= settings.steps; ++step) {
        sampler.advance(state, sigmas, denoise);
        observer.progress(Phase::sampling, step);
    }
    return std::move(state.x);
}

Pixels Pipeline::draw(const Settings& settings, const Observer& observer, const std::stop_token& stop) {
    validate(settings);
    observer.progress(Phase::loading, 0);
    load(settings.model);

    // A picture too large to decode is refused before any step is spent on it.
    const vae::Decoder& decoder = loaded_->model->decoder();
    const int height = settings.height / decoder.config().pixels_per_latent();
    const int width = settings.width / decoder.config().pixels_per_latent();
    const vae::DecoderGraph decoder_graph(decoder, residency_.device().tier().activations, height, width);
    decoder_graph.require_room(residency_);

    observer.progress(Phase::encoding, 0);
    encode(settings, stop);
    const int size = decoder.config().latent_channels * height * width;
    const std::vector<float> latent =
        sample(settings, static_cast<std::size_t>(size),
               observer.preview ? previewer(decoder_graph, height, width, stop) : Preview(), observer, stop);

    observer.progress(Phase::decoding, settings.steps);
    const std::vector<float> planes = vae::DecoderRunner(residency_, decoder, height, width, stop)(latent, stop);
    require_finite(planes, "The decoder");
    return to_pixels(planes, settings.width, settings.height);
}

} // namespace tintype
