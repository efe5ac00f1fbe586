#include "render/pipeline/pipeline.h"

#include "render/models/vae/open_decoder.h"
#include "render/pipeline/overflows.h"
#include "render/pipeline/pixels.h"
#include "render/pipeline/stamps.h"
#include "render/sampling/picture_noise.h"
#include "render/sampling/schedule.h"

#include <chrono>
#include <format>
#include <utility>

namespace tintype {
namespace {

using Clock = std::chrono::steady_clock;

/// A decode of at most this much work is cheap enough to serve as the preview.
constexpr double cheap_decode_flops = 20e9;
/// Previews come at most this often, and take at most a third of the time.
constexpr auto preview_interval = std::chrono::milliseconds(40);
constexpr int preview_rest = 2;

struct LatentSize {
    LatentSize(const Model& model, const Settings& settings)
        : channels(model.decoder().latent_channels()), height(settings.height / vae::pixels_per_latent),
          width(settings.width / vae::pixels_per_latent) {}

    int channels, height, width;
};

void tell(const Pipeline::Observer& observer, const std::string& text) {
    if (observer.notice)
        observer.notice(text);
}

} // namespace

int steps_done(const SamplerState& state, const Settings& settings) {
    return std::min(static_cast<int>(state.step), settings.steps);
}

void Pipeline::load(const Settings& settings) {
    const std::string stamp = weights_stamp(settings);
    if (loaded_ && loaded_->weights_stamp == stamp)
        return;
    loaded_ = std::make_unique<Loaded>(networks_stamp(settings), stamp, open_model(settings.model, settings.parts));
    residency_.reset();
    for (const Stage stage : {Stage::denoiser, Stage::decoder})
        set_wide(stage, has_overflowed(loaded_->stamp_of(stage), stage));
}

// The denoiser reads the arrays of the two stages before it, so the three share a type.
void Pipeline::set_wide(Stage stage, bool wide) {
    if (stage == Stage::decoder) {
        loaded_->colours.reset();
        residency_.set_wide(stage, wide);
        return;
    }
    loaded_->prompts.clear();
    for (const Stage sharing : {Stage::text_encoder, Stage::conditioning, Stage::denoiser})
        residency_.set_wide(sharing, wide);
}

void Pipeline::within_range(Stage stage, const Observer& observer, const std::function<void()>& work) {
    const std::optional<DType> wide = residency_.device().tier().wide;
    try {
        return work();
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::not_finite || !wide || residency_.activations(stage) == wide)
            throw;
    }
    set_wide(stage, true);
    try {
        work();
    } catch (...) { // Nothing shows that the range was at fault.
        set_wide(stage, false);
        throw;
    }
    remember_overflow(loaded_->stamp_of(stage), stage);
    tell(observer, std::format("The numbers in this model's {} grew too large for the device's usual arithmetic, so "
                               "that part was redone with a wider range. Its next pictures will use that at once.",
                               stage == Stage::decoder ? "decoder" : "text encoder or denoiser"));
}

void Pipeline::announce(const Settings& settings, const Graph& decode) {
    const std::tuple kind(settings.width, settings.height, settings.guided());
    if (loaded_->announced == kind)
        return;
    const std::vector<Pass> passes = loaded_->model->passes(residency_, settings);
    residency_.expect_nothing();
    for (const Pass& pass : passes)
        if (pass.stage != Stage::text_encoder) // Nothing makes way for that.
            residency_.expect(pass.stage, *pass.graph);
    residency_.expect(Stage::decoder, decode);
    loaded_->announced = kind;
}

Pipeline::Preview Pipeline::decoding_previewer(const vae::Decoder& decoder, const Settings& settings,
                                               const std::stop_token& stop) {
    const LatentSize size(*loaded_->model, settings);
    const auto runner = std::make_shared<vae::DecoderRunner>(residency_, decoder, size.height, size.width, stop);
    return [runner, &settings, &stop](std::span<const float> latent) {
        const std::vector<float> planes = (*runner)(latent, stop);
        return all_finite(planes) ? std::optional(to_pixels(planes, settings.width, settings.height)) : std::nullopt;
    };
}

// It comes after the denoiser, and makes do with the memory that is left.
Pipeline::Preview Pipeline::tiny_previewer(const std::filesystem::path& file, const Settings& settings,
                                           const std::stop_token& stop) {
    if (const std::string stamp = model_stamp(file); std::exchange(loaded_->tiny_stamp, stamp) != stamp) {
        if (std::exchange(loaded_->tiny_decoder, nullptr))
            residency_.evict(Stage::decoder);
        try {
            loaded_->tiny_decoder = vae::open_tiny_decoder(file);
        } catch (const Error&) {
            return {};
        }
    }
    const vae::Decoder* decoder = loaded_->tiny_decoder.get();
    const LatentSize size(*loaded_->model, settings);
    if (decoder == nullptr || decoder->latent_channels() != size.channels || residency_.caution().refusals > 0)
        return {};
    const vae::DecoderGraph graph(*decoder, residency_.activations(Stage::decoder), size.height, size.width);
    const bool fits =
        residency_.has_room(graph) && 2 * make_plan(graph, residency_.device()).working_bytes() <= residency_.room();
    return fits ? decoding_previewer(*decoder, settings, stop) : Preview();
}

Pipeline::Preview Pipeline::previewer(const Settings& settings, const std::stop_token& stop) {
    const vae::Decoder& decoder = loaded_->model->decoder();
    const LatentSize size(*loaded_->model, settings);
    const vae::DecoderGraph graph(decoder, residency_.activations(Stage::decoder), size.height, size.width);
    // A decoder that stays loaded holds memory that the denoiser cannot evict.
    if (residency_.caution().refusals == 0 && residency_.has_room(graph) &&
        make_plan(graph, residency_.device()).flops <= cheap_decode_flops)
        return decoding_previewer(decoder, settings, stop);
    const LatentColours& colours =
        loaded_->colours ? *loaded_->colours : loaded_->colours.emplace(residency_, decoder, stop);
    if (!colours.usable())
        return {};
    return [=](std::span<const float> latent) { return colours(latent, size.height, size.width); };
}

Denoise Pipeline::observed_denoiser(const Prompted& prompted, std::span<const double> queries, const Settings& settings,
                                    const Observer& observer, const std::stop_token& stop) {
    Preview preview = observer.preview ? previewer(settings, stop) : Preview();
    const Denoise network = prompted.denoiser(residency_, settings, queries, stop);
    if (observer.preview && !observer.preview_decoder.empty())
        if (Preview finer = tiny_previewer(observer.preview_decoder, settings, stop))
            preview = std::move(finer);
    return [=, &observer, due = Clock::now()](std::span<const float> x, double sigma, std::size_t step) mutable {
        Latent denoised = network(x, sigma, step);
        require_finite(denoised, "The denoiser");
        if (const Clock::time_point start = Clock::now(); preview && start >= due) {
            if (std::optional<Pixels> pixels = preview(denoised))
                observer.preview(std::move(*pixels));
            const Clock::time_point end = Clock::now();
            due = end + std::max<Clock::duration>(preview_interval, preview_rest * (end - start));
        }
        return denoised;
    };
}

void Pipeline::sample(const Settings& settings, std::span<const Settings> upcoming, SamplerState& state,
                      const Observer& observer, const std::stop_token& stop) {
    const Model& model = *loaded_->model;
    const Sampler& sampler = find_sampler(settings.sampler);
    const NoiseRules& rules = find_noise(settings.noise);
    const NoiseLevels levels = model.noise_levels(settings);
    const std::vector sigmas = sampler.sigmas(find_schedule(settings.schedule), levels, settings.steps, rules);
    const LatentShape shape = model.latent_shape(settings);
    PictureNoise noise(rules,
                       {settings.seed, settings.step_seed_offset, settings.variation_seed, settings.variation_strength},
                       shape, sigmas, levels.is_flow());
    if (state.x.size() != shape.size())
        state = {.x = noise.start(levels)};
    const auto unfinished = [&] { return state.step + 1 < sigmas.size(); };
    if (!unfinished())
        return;

    observer.progress(Phase::encoding, steps_done(state, settings));
    const Prompted* prompted = nullptr;
    residency_.insist([&] { prompted = &loaded_->prompts.get(model, residency_, settings, upcoming, stop); });
    residency_.insist([&] { loaded_->model->examine(residency_, stop); });
    const std::size_t first_step = state.step;
    while (unfinished()) { // Again, with a new plan, whenever other programs crowd the device.
        residency_.insist([&] {
            const Denoise denoise = observed_denoiser(*prompted, sampler.queries(sigmas), settings, observer, stop);
            if (state.step == first_step)
                observer.progress(Phase::sampling, steps_done(state, settings));
            do {
                sampler.advance(state, sigmas, denoise, noise);
                observer.progress(Phase::sampling, steps_done(state, settings));
            } while (unfinished() && !residency_.crowded());
        });
    }
}

Pixels Pipeline::decode(std::span<const float> latent, const Settings& settings, const std::stop_token& stop) {
    const LatentSize size(*loaded_->model, settings);
    std::vector<float> planes;
    residency_.insist([&] {
        planes = vae::DecoderRunner(residency_, loaded_->model->decoder(), size.height, size.width, stop)(latent, stop);
    });
    require_finite(planes, "The decoder");
    return to_pixels(planes, settings.width, settings.height);
}

Pixels Pipeline::draw(const Settings& settings, const Observer& observer, const std::stop_token& stop) {
    SamplerState state;
    return draw(settings, state, observer, stop);
}

Pixels Pipeline::draw(const Settings& settings, SamplerState& state, const Observer& observer,
                      const std::stop_token& stop, std::span<const Settings> upcoming) {
    validate(settings);
    observer.progress(Phase::loading, steps_done(state, settings));
    load(settings);
    residency_.reconsider();
    const int earlier_refusals = residency_.caution().refusals;

    // A picture too large to decode is refused before any step is spent on it.
    const LatentSize size(*loaded_->model, settings);
    const vae::DecoderGraph decode_graph(loaded_->model->decoder(), residency_.activations(Stage::decoder), size.height,
                                         size.width);
    decode_graph.require_room(residency_);
    announce(settings, decode_graph);

    // After an overflow every step is redone. Those count only once they are all done, since a picture resumed from
    // among them would go on in the narrow type.
    bool overflowed = false;
    within_range(Stage::denoiser, observer, [&] {
        if (!std::exchange(overflowed, true))
            return sample(settings, upcoming, state, observer, stop);
        SamplerState redone = state = {};
        sample(settings, upcoming, redone, observer, stop);
        state = std::move(redone);
    });
    observer.progress(Phase::decoding, settings.steps);
    Pixels pixels;
    within_range(Stage::decoder, observer, [&] { pixels = decode(state.x, settings, stop); });

    if (residency_.caution().refusals > earlier_refusals)
        tell(observer, "The device ran short of memory, so Tintype went on with less. Pictures may take longer; "
                       "closing other programs can help.");
    return pixels;
}

} // namespace tintype
