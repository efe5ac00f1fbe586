#include "render/forecast/forecast.h"

#include "backends/platform/host.h"
#include "render/models/vae/decoder_runner.h"
#include "render/plan/preparation.h"
#include "render/sampling/noise_rules.h"
#include "render/sampling/schedule.h"

namespace tintype {
namespace {

/// The desktop and other programs have the rest of the computer's memory.
constexpr double cached_share = 0.75;

/// One pass, with the device to itself.
struct Costed {
    Stage stage;
    std::vector<WeightPtr> weights; ///< Those that stay on the device.
    std::uint64_t needed_bytes;     ///< With them.
    std::uint64_t streamed_bytes;
    double seconds;     ///< For all its runs.
    bool alone = false; ///< It evicts all else first.
};

/// The weights that pictures leave on a device. They go in the order in which Residency evicts them.
class Holdings {
public:
    Holdings(Device& device, std::uint64_t room) : device_(device), room_(room) {}

    /// Makes room for a pass, and gives the weights that have to be uploaded for it.
    std::vector<WeightPtr> admit(const Costed& pass) {
        std::set<WeightPtr> missing(pass.weights.begin(), pass.weights.end());
        std::uint64_t others = 0;
        for (auto& [stage, weights] : stages_) {
            std::erase_if(weights, [&](const WeightPtr& weight) { return pass.alone || missing.erase(weight) > 0; });
            for (const WeightPtr& weight : weights)
                others += footprint(*weight, device_);
        }
        for (const Stage stage : by_worth)
            for (auto& weights = stages_[stage]; !weights.empty() && pass.needed_bytes + others > room_;
                 weights.pop_back())
                others -= footprint(*weights.back(), device_);
        peak_bytes_ = std::max(peak_bytes_, pass.needed_bytes + others);
        std::ranges::copy(pass.weights, std::back_inserter(stages_[pass.stage]));
        return {missing.begin(), missing.end()};
    }

    std::uint64_t peak_bytes() const { return peak_bytes_; }

private:
    Device& device_;
    std::uint64_t room_;
    std::uint64_t peak_bytes_ = 0;
    std::map<Stage, std::vector<WeightPtr>> stages_;
};

Costed cost_bands(Residency& residency, Speeds& speeds, const Pass& pass) {
    vae::require_room_for_bands(residency, *pass.graph);
    std::uint64_t weight_bytes = 0;
    for (const WeightPtr& weight : pass.graph->weights())
        weight_bytes += footprint(*weight, residency.device());
    return {pass.stage,
            pass.graph->weights(),
            std::min(residency.room(), weight_bytes + vae::band_bytes(residency)),
            0,
            pass.runs * speeds.in_bands(*pass.graph),
            true};
}

/// Throws out_of_memory if it cannot run.
Costed cost(Residency& residency, Speeds& speeds, const Pass& pass) {
    if (pass.stage == Stage::decoder && !residency.has_room(*pass.graph))
        return cost_bands(residency, speeds, pass);
    const Footprint found = residency.foresee(pass.stage, *pass.graph);
    if (!found.runs)
        throw Error(Error::Kind::out_of_memory, "The graph does not fit.");
    const double exchange = pass.stage == Stage::conditioning ? 0 : speeds.of_exchange(found.plan);
    const std::uint64_t own = found.peak_bytes - residency.device().limits().overhead_bytes;
    return {pass.stage, found.plan.weights, std::max(own, std::min(own + pass.bytes_beside, residency.room())),
            found.streamed_bytes, pass.runs * (speeds.of(found.plan, found.pinned_bytes) + exchange)};
}

double upload_seconds(Residency& residency, Speeds& speeds, Stage stage, std::vector<WeightPtr> weights) {
    Device& device = residency.device();
    std::uint64_t as_stored = 0;
    std::erase_if(weights, [&](const WeightPtr& weight) {
        const bool stays = stays_stored(*weight, device);
        as_stored += stays ? stored_bytes(*weight) : 0;
        return stays;
    });
    return speeds.of_sending(as_stored) +
           speeds.of(make_upload_plan(weights, residency.activations(stage), device, any_size));
}

PictureForecast forecast_costed(Residency& residency, Speeds& speeds, std::span<const Costed> passes) {
    using Fit = PictureForecast::Fit;
    PictureForecast forecast{.fit = Fit::fits};
    Holdings holdings(residency.device(), residency.room());
    std::uint64_t reread_bytes = 0;
    for (double* seconds : {&forecast.first_seconds, &forecast.seconds}) {
        reread_bytes = 0;
        for (const Costed& pass : passes) {
            const std::vector<WeightPtr> missing = holdings.admit(pass);
            *seconds += upload_seconds(residency, speeds, pass.stage, missing) + pass.seconds;
            reread_bytes += pass.streamed_bytes;
            for (const WeightPtr& weight : missing)
                reread_bytes += stored_bytes(*weight);
        }
        if (forecast.peak_bytes == 0)
            forecast.peak_bytes = holdings.peak_bytes() + speeds.driver_bytes();
    }
    for (const Costed& pass : passes) {
        forecast.step_seconds += pass.stage == Stage::denoiser ? pass.seconds : 0;
        forecast.decode_seconds += pass.stage == Stage::decoder ? pass.seconds : 0;
        if (pass.stage == Stage::denoiser && pass.streamed_bytes > 0)
            forecast.fit = Fit::streams;
    }
    const bool shares_memory = residency.device().info().kind != DeviceKind::discrete;
    forecast.reads_disk =
        reread_bytes > 0 && static_cast<double>(reread_bytes + (shares_memory ? forecast.peak_bytes : 0)) >
                                cached_share * static_cast<double>(host::memory().total_bytes);
    return forecast;
}

} // namespace

std::vector<double> denoiser_queries(const Model& model, const Settings& settings) {
    const Sampler& sampler = find_sampler(settings.sampler);
    return sampler.queries(sampler.sigmas(find_schedule(settings.schedule), model.noise_levels(settings),
                                          settings.steps, find_noise(settings.noise)));
}

void announce(Residency& residency, std::span<const Pass> passes) {
    residency.expect_nothing();
    for (const Pass& pass : passes)
        if (pass.stage != Stage::text_encoder) // Nothing makes way for that.
            residency.expect(pass.stage, *pass.graph);
}

Pass decoder_pass(Residency& residency, const vae::Decoder& decoder, int latent_height, int latent_width) {
    return {Stage::decoder, std::make_shared<vae::DecoderGraph>(decoder, residency.activations(Stage::decoder),
                                                                latent_height, latent_width)};
}

PictureForecast forecast_passes(Residency& residency, Speeds& speeds, std::span<const Pass> passes, std::size_t calls) {
    speeds.rest();
    announce(residency, passes);
    std::vector<Costed> costed;
    try {
        for (const Pass& pass : passes) {
            speeds.rest(); // The planner must find the device empty.
            costed.push_back(cost(residency, speeds, pass));
        }
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::out_of_memory)
            throw;
        return {};
    }
    speeds.rest();
    PictureForecast forecast = forecast_costed(residency, speeds, costed);
    forecast.step_seconds /= static_cast<double>(calls);
    speeds.rest();
    return forecast;
}

PictureForecast forecast_picture(Residency& residency, Speeds& speeds, const Model& model, const Settings& settings,
                                 const Model* reader) {
    std::vector<Pass> passes = model.passes(residency, settings);
    if (reader != nullptr)
        std::ranges::transform(
            passes, reader->passes(residency, settings), passes.begin(),
            [](const Pass& own, const Pass& other) { return own.stage == Stage::text_encoder ? other : own; });
    const LatentShape latent = model.latent_shape(settings);
    passes.push_back(
        decoder_pass(residency, model.decoder(), static_cast<int>(latent.height), static_cast<int>(latent.width)));
    return forecast_passes(residency, speeds, passes, denoiser_queries(model, settings).size());
}

} // namespace tintype
