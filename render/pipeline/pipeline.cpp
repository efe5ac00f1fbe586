#include "render/pipeline/pipeline.h"

#include "render/canvas/pixels.h"
#include "render/models/shortcuts.h"
#include "render/pipeline/overflows.h"
#include "render/pipeline/stamps.h"
#include "render/pipeline/tiled.h"
#include "render/sampling/picture_noise.h"
#include "render/sampling/schedule.h"

#include <chrono>
#include <format>
#include <utility>

namespace tintype {
namespace {

using Clock = std::chrono::steady_clock;

/// Previews come at most this often, and take at most a third of the time.
constexpr auto preview_interval = std::chrono::milliseconds(40);
constexpr int preview_rest = 2;

void tell(const Pipeline::Observer& observer, const std::string& text) {
    if (observer.notice)
        observer.notice(text);
}

// With Euler's steps this is to put the picture back, under its noise, after each. It serves every other sampler too.
void keep_outside(std::span<const float> repainted, const Latent& picture, Latent& denoised) {
    for (std::size_t i = 0; i < denoised.size() && !repainted.empty(); ++i)
        if (repainted[i % repainted.size()] == 0)
            denoised[i] = picture[i];
}

vae::DecoderGraph decode_graph(const Model& model, Residency& residency, const Settings& settings) {
    const Tile tile = autoencoder_tiles(settings.width, settings.height, settings.tile > 0).front();
    return {model.decoder(), residency.activations(Stage::decoder), tile.height, tile.width};
}

} // namespace

int steps_done(const SamplerState& state, const Settings& settings) {
    const int before = state.pass > 0 ? settings.steps : 0;
    return std::min(before + static_cast<int>(state.step), state.pass > 0 ? settings.total_steps() : settings.steps);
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

void Pipeline::announce(const Settings& settings) {
    const std::tuple kind(settings.width, settings.height, settings.guided(), settings.faster,
                          settings.references.size() + settings.tile);
    if (loaded_->announced == kind)
        return;
    const std::vector<Pass> passes = loaded_->model->passes(residency_, as_one_tile(settings));
    residency_.expect_nothing();
    for (const Pass& pass : passes)
        if (pass.stage != Stage::text_encoder) // Nothing makes way for that.
            residency_.expect(pass.stage, *pass.graph);
    residency_.expect(Stage::decoder, decode_graph(*loaded_->model, residency_, settings));
    loaded_->announced = kind;
}

Denoise Pipeline::observed_denoiser(const Task& task, const Course& course, const Prompted& prompted,
                                    std::span<const double> queries) {
    const Settings& settings = course.settings;
    const Observer& observer = task.observer;
    Preview preview = observer.preview ? previewer(settings, task.stop) : Preview();
    const Denoise network =
        in_tiles(prompted.denoiser(residency_, as_one_tile(settings), queries, task.stop, course.guides), settings);
    if (observer.preview && !observer.preview_decoder.empty() && settings.tile == 0)
        if (Preview finer = tiny_previewer(observer.preview_decoder, settings, task.stop))
            preview = std::move(finer);
    return
        [=, &observer, &course, due = Clock::now()](std::span<const float> x, double sigma, std::size_t step) mutable {
            Latent denoised = network(x, sigma, step);
            require_finite(denoised, "The denoiser");
            keep_outside(course.repainted, course.picture, denoised);
            if (const Clock::time_point start = Clock::now(); preview && start >= due) {
                if (std::optional<Pixels> pixels = preview(denoised))
                    observer.preview(std::move(*pixels));
                const Clock::time_point end = Clock::now();
                due = end + std::max<Clock::duration>(preview_interval, preview_rest * (end - start));
            }
            return denoised;
        };
}

void Pipeline::sample(const Task& task, const Course& course, SamplerState& state) {
    const Model& model = *loaded_->model;
    const Settings& settings = course.settings;
    const Sampler& sampler = find_sampler(settings.sampler);
    const NoiseRules& rules = find_noise(settings.noise);
    const NoiseLevels levels = model.noise_levels(as_one_tile(settings));
    const std::vector sigmas =
        sampler.sigmas(find_schedule(settings.schedule), levels, settings.steps, rules, course.strength);
    const LatentShape shape = model.latent_shape(settings);
    PictureNoise noise(rules,
                       {settings.seed, settings.step_seed_offset, settings.variation_seed, settings.variation_strength},
                       shape, sigmas, levels.is_flow());
    if (state.pass != course.pass || state.x.size() != shape.size()) {
        state = {.x = noise.start(levels), .pass = course.pass};
        if (!course.picture.empty())
            state.x = mix(1, state.x, noise.signal(sigmas.front()), course.picture);
    }
    const auto unfinished = [&] { return state.step + 1 < sigmas.size(); };
    const auto report = [&](Phase phase) { task.observer.progress(phase, steps_done(state, task.settings)); };
    if (!unfinished())
        return;

    report(Phase::encoding);
    const Prompted* prompted = nullptr;
    residency_.insist(
        [&] { prompted = &loaded_->prompts.get(model, residency_, as_one_tile(settings), task.upcoming, task.stop); });
    residency_.insist([&] { loaded_->model->examine(residency_, task.stop); });
    const std::size_t first_step = state.step;
    while (unfinished()) { // Again, with a new plan, whenever other programs crowd the device.
        residency_.insist([&] {
            const Denoise denoise = observed_denoiser(task, course, *prompted, sampler.queries(sigmas));
            if (state.step == first_step)
                report(Phase::sampling);
            do {
                // A shallow step needs what the one before left on the device, so a pause keeps both or neither.
                SamplerState ahead = state;
                do {
                    sampler.advance(ahead, sigmas, denoise, noise);
                } while (ahead.step + 1 < sigmas.size() && model.reuses_features() &&
                         shortcuts_at(settings, ahead.step).shallow);
                state = std::move(ahead);
                report(Phase::sampling);
            } while (unfinished() && !residency_.crowded());
        });
    }
}

Pixels Pipeline::decode(const Task& task, std::span<const float> latent, const Settings& size) {
    constexpr int scale = vae::pixels_per_latent;
    Pixels pixels;
    within_range(Stage::decoder, task.observer, [&] {
        const std::vector tiles = autoencoder_tiles(size.width, size.height, size.tile > 0);
        pixels = tiles.size() > 1 ? Pixels::black(size.width, size.height) : Pixels();
        for (const Tile& tile : tiles) {
            Pixels part;
            residency_.insist([&] {
                part = vae::DecoderRunner(residency_, loaded_->model->decoder(), tile.height, tile.width, task.stop)
                           .pixels(cropped(latent, size.width / scale, size.height / scale, tile), task.stop);
            });
            if (tiles.size() > 1)
                tile.enlarged(scale).lay(part, pixels);
            else
                pixels = std::move(part);
        }
    });
    return pixels;
}

Pixels Pipeline::draw_with_model(const Task& task, SamplerState& state) {
    const Settings& settings = task.settings;
    const Settings second = settings.has_hires() ? settings.second_pass() : settings;
    const bool twice = settings.total_steps() > settings.steps;
    if (!settings.references.empty() && !loaded_->model->reads_references())
        throw bad_input("This model reads no reference pictures.", "Leave them out, or choose FLUX.2 klein.");
    // What cannot be finished is refused before any step is spent on it.
    decode_graph(*loaded_->model, residency_, twice ? second : settings).require_room(residency_);
    enlarger_.choose(residency_, settings);

    const auto sample_all = [&](SamplerState& own) {
        if (own.pass == 0)
            sample(task, first_course(task), own);
        if (twice)
            sample(task, second_course(task, own), own);
    };
    // After an overflow every step is redone. Those count only once they are all done, since a picture resumed from
    // among them would go on in the narrow type.
    bool overflowed = false;
    within_range(Stage::denoiser, task.observer, [&] {
        if (!std::exchange(overflowed, true))
            return sample_all(state);
        SamplerState redone = state = {};
        sample_all(redone);
        state = std::move(redone);
    });
    task.observer.progress(Phase::decoding, settings.total_steps());
    Pixels pixels = decode(task, state.x, twice ? second : settings);
    if (settings.has_hires() && !twice)
        pixels = enlarged(task, pixels, second.width, second.height);
    return pixels;
}

Pixels Pipeline::draw(const Settings& settings, const Observer& observer, const std::stop_token& stop) {
    SamplerState state;
    return draw(settings, state, observer, stop);
}

Pixels Pipeline::draw(const Settings& settings, SamplerState& state, const Observer& observer,
                      const std::stop_token& stop, std::span<const Settings> upcoming, const GivenPictures& given) {
    validate(settings);
    observer.progress(Phase::loading, steps_done(state, settings));
    const Canvas canvas(settings, given);
    const Task task{settings, upcoming, given, canvas, observer, stop};
    if (settings.draws())
        load(settings);
    residency_.reconsider();
    const int earlier_refusals = residency_.caution().refusals;
    if (!settings.draws())
        observer.progress(Phase::enlarging, 0);
    Pixels pixels = settings.draws() ? canvas.finished(draw_with_model(task, state))
                                     : enlarged(task, canvas.part(), settings.width, settings.height);
    if (residency_.caution().refusals > earlier_refusals)
        tell(observer, "The device ran short of memory, so Tintype went on with less. Pictures may take longer; "
                       "closing other programs can help.");
    return pixels;
}

} // namespace tintype
