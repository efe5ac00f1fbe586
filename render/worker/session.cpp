#include "render/worker/session.h"

#include "render/doctor/doctor.h"
#include "render/forecast/forecast.h"
#include "render/nn/seeded_source.h"
#include "render/pipeline/bench.h"
#include "render/pipeline/snapshot.h"
#include "render/pipeline/stamps.h"
#include "render/weights/checkpoint.h"
#include "render/worker/devices.h"

#include <chrono>

namespace tintype::worker {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

std::unique_ptr<Model> blank_model(const std::string& name, std::string_view weights) {
    nn::SeededSource source({.type = nn::seeded_type(weights), .blank = true});
    if (std::unique_ptr<Model> model = published_model(name, source))
        return model;
    throw bad_input("The shapes of \"" + name + "\" are not known.", "Name one of the cases of `tintype bench`.");
}

} // namespace

message::Failed failure_of(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const Error*>(&exception))
        return {error->kind(), error->what(), error->fix()};
    if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr)
        return {Error::Kind::out_of_memory, "The computer is out of memory.", "Close other programs."};
    return {Error::Kind::failure, exception.what(), {}};
}

message::Reply Session::answer(const message::Request& request, const Interruption& interruption) {
    heartbeat_.emplace(message::Pulse::interval, [this] { send_(message::Pulse{}); });
    message::Reply reply;
    try {
        reply = std::visit(
            [&, this]<class Kind>(const Kind& alternative) -> message::Reply {
                if constexpr (std::is_empty_v<Kind>)
                    throw failure("An interruption is no request of its own.");
                else
                    return this->handle(alternative, interruption.stop);
            },
            request);
        if (std::holds_alternative<message::Paused>(reply))
            check_stop(interruption.cancel);
    } catch (const std::exception& exception) {
        message::Failed failed = failure_of(exception);
        if (failed.kind == Error::Kind::device_lost || failed.kind == Error::Kind::out_of_memory)
            close();
        reply = std::move(failed);
    }
    heartbeat_.reset();
    return reply;
}

/// The denoiser's weights, in 16 bits unless they are quantised, and a quarter more for the rest.
std::uint64_t Session::bytes_of_model(const std::filesystem::path& model) {
    if (sized_model_.first != model) {
        std::uint64_t bytes = 0;
        for (const Checkpoint checkpoint = open_checkpoint(model);
             const auto& [name, tensor] : checkpoint.denoiser.tensors) {
            const DType dtype = tensor.dtype.value_or(DType::f16);
            const bool quantised = block_of(dtype) > 1 || size_of(dtype) == 1;
            bytes += quantised ? tensor.bytes.size() : tensor.bytes.size() / size_of(dtype) * 2;
        }
        sized_model_ = {model, bytes + bytes / 4};
    }
    return sized_model_.second;
}

Backend Session::load_backend(const DeviceEntry& entry) {
    send_(message::Opening{entry});
    Backend backend =
        device_ && device_->backend().name() == entry.backend ? device_->backend() : Backend(entry.backend);
    // On the processor one call can take minutes, and none hangs.
    heartbeat_->watch(entry.kind == "cpu" || entry.kind == "software" ? nullptr : backend.activity());
    return backend;
}

// The choice is made again for every request, so a device whose fault has passed is soon back.
void Session::prepare_device(const DeviceChoice& choice, std::uint64_t model_bytes, const std::stop_token& stop,
                             Advising advising) {
    for (bool detected_again = false;; detected_again = true) {
        const DeviceOverview overview = detector_.detect(choice, Testing::as_needed, model_bytes, stop);
        const DeviceEntry& entry = chosen_entry(overview, choice);
        const std::vector all_advice = advising == Advising::yes
                                           ? doctor::advice_for_picture(overview, detector_.surveys(choice))
                                           : std::vector<Advice>();
        for (const Advice& advice : all_advice)
            if (const std::string subject = advice.problem.substr(0, advice.problem.find(". "));
                told_.insert(subject).second)
                send_(message::Notice{advice.problem + (advice.fix.empty() ? "" : " ") + advice.fix +
                                      (advice.command.empty() ? "" : " \"tintype doctor\" has the command.")});

        const Backend backend = load_backend(entry);
        const OpenAs wanted{entry.key, entry.tier, choice.memory_limit, choice.gentle};
        if (device_ && open_as_ == wanted)
            return;
        close();
        try {
            if (!detector_.confirm(backend, entry) && !detected_again)
                continue;
            device_ = open_entry(backend, entry, entry.tier, choice.gentle ? Pacing::gentle : Pacing::normal);
        } catch (const Error& error) {
            throw Error(Error::Kind::device_lost, error.what(), error.fix());
        }
        open_as_ = wanted;
        return;
    }
}

void Session::close() {
    pipeline_.reset();
    device_.reset();
}

message::Reply Session::handle(const message::Generate& request, const std::stop_token& stop) {
    validate(request.settings);
    const std::string stamp = picture_stamp(request.settings);
    SamplerState state = from_snapshot(request.resume, request.settings, stamp);
    try {
        check_stop(stop);
        return draw(request, state, stop);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::cancelled)
            throw;
        return message::Paused{to_snapshot(state, request.settings, stamp), steps_done(state, request.settings)};
    }
}

message::Picture Session::draw(const message::Generate& request, SamplerState& state, const std::stop_token& stop) {
    const Clock::time_point start = Clock::now();
    prepare_device(request.choice, request.settings.draws() ? bytes_of_model(request.settings.model) : 0, stop);
    if (!pipeline_)
        pipeline_ = std::make_unique<Pipeline>(*device_, MemoryPolicy{request.choice.memory_limit});

    message::Progress progress{.steps = request.settings.total_steps(),
                               .backend = device_->backend().name(),
                               .device_name = std::string(device_->info().name.view()),
                               .total_bytes = device_->info().memory_bytes};
    Clock::time_point phase_start;
    int first_step = steps_done(state, request.settings);
    Pipeline::Observer observer{[&](Phase phase, int done) {
        if (done <= first_step) {
            first_step = done;
            phase_start = Clock::now();
            progress.used_bytes = device_->memory_use().used_bytes;
        } else if (phase == Phase::sampling) {
            progress.steps_per_second = (done - first_step) / seconds_since(phase_start);
        }
        progress.stage = phase;
        progress.step = done;
        send_(progress);
    }};
    observer.notice = [&](const std::string& text) { send_(message::Notice{text}); };
    observer.preview_decoder = request.preview_decoder;
    if (request.previews)
        observer.preview = [&](Pixels pixels) { send_(message::Preview{std::move(pixels)}); };

    Pixels pixels = pipeline_->draw(request.settings, state, observer, stop, request.upcoming, request.pictures);
    return message::Picture{std::move(pixels),    progress.backend,      progress.device_name,
                            seconds_since(start), device_->peak_bytes(), pipeline_->loras()};
}

message::Reply Session::handle(const message::Bench& request, const std::stop_token& stop) {
    close();
    prepare_device(request.choice, 0, stop);
    const std::unique_ptr<Device> device = std::move(device_);
    const BenchResult result =
        bench(request.name, *device, {.weights = request.weights, .policy = {request.choice.memory_limit}}, stop);
    return message::Benchmark{request.name,
                              device->backend().name(),
                              std::string(device->info().name.view()),
                              result.milliseconds,
                              result.peak_bytes,
                              result.forecast_milliseconds,
                              result.forecast_peak_bytes,
                              result.compute_milliseconds,
                              result.copy_milliseconds};
}

message::Reply Session::handle(const message::Foresee& request, const std::stop_token& stop) {
    const Settings& settings = request.settings;
    validate(settings);
    const std::unique_ptr<Model> model = request.published.empty() ? open_model(settings.model, settings.parts)
                                                                   : blank_model(request.published, request.weights);
    const std::unique_ptr<Model> reader =
        request.text_weights == request.weights ? nullptr : blank_model(request.published, request.text_weights);
    prepare_device(request.choice, request.published.empty() ? bytes_of_model(settings.model) : 0, stop, Advising::no);
    pipeline_.reset();
    Residency residency(*device_, {request.choice.memory_limit});
    Speeds speeds(*device_, request.choice.memory_limit, stop);
    return forecast_picture(residency, speeds, *model, settings, reader.get());
}

// A device that has failed every test can be checked all the same: that is when a report is wanted.
message::Reply Session::handle(const message::CheckOps& request, const std::stop_token& stop) {
    close();
    DeviceOverview overview = detector_.detect(request.choice, Testing::as_needed, 0, stop);
    if (overview.chosen.empty())
        overview = detector_.detect(request.choice, Testing::skipped, 0, stop);
    const DeviceEntry& entry = chosen_entry(overview, request.choice);
    return check_tiers(load_backend(entry), entry, {}, {}, [&](const message::Checking& progress) {
        check_stop(stop);
        send_(progress);
    });
}

message::Reply Session::handle(const message::ListDevices& request, const std::stop_token& stop) {
    if (request.test_again) {
        close();
        Speeds::forget_all();
    }
    const Testing testing = request.test_again   ? Testing::again
                            : request.known_only ? Testing::known
                                                 : Testing::as_needed;
    const DeviceOverview overview =
        detector_.detect(request.choice, testing, request.model.empty() ? 0 : bytes_of_model(request.model), stop);
    return doctor::with_diagnosis(overview, detector_.surveys(request.choice));
}

} // namespace tintype::worker
