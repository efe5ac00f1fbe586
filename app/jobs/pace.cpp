#include "app/jobs/pace.h"

#include "app/preferences/folders.h"
#include "app/support/text.h"
#include "render/sampling/sampler.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QSaveFile>

#include <numbers>

namespace tintype {
namespace {

constexpr int pace_version = 1;
/// A job of more runs is judged by a sample of them.
constexpr std::size_t sampled_runs = 200;
constexpr double change_worth_writing = 0.1;

QString pace_file() {
    return path_to_qt(folders::cache() / "pace.json");
}

double pixels(const Settings& settings) {
    return double(settings.width) * settings.height;
}

/// Guidance doubles the denoiser's work, and so does a sampler of the second order.
double passes_per_step(const Settings& settings) {
    static const auto calls = [] {
        constexpr std::array sigmas{8.0, 4.0, 2.0, 1.0};
        std::map<std::string_view, double> table;
        for (const Sampler& sampler : samplers())
            table[sampler.name] = std::round(double(sampler.queries(sigmas).size()) / (sigmas.size() - 1));
        return table;
    }();
    const auto found = calls.find(settings.sampler);
    return (settings.guided() ? 2 : 1) * (found == calls.end() ? 1 : found->second);
}

} // namespace

Pace::Pace(const JobQueue& queue, const DeviceList& devices) : queue_(queue), devices_(devices) {
    connect(&queue, &JobQueue::timed, this, &Pace::learn);
    connect(&queue, &JobQueue::drained, this, [this] { drawingOn_.clear(); });
    connect(&devices, &DeviceList::changed, this, &Pace::changed);
    background_.run(
        &Pace::read,
        [this](const Table& table) {
            rates_.insert(table.begin(), table.end());
            written_ = table;
            emit changed();
        },
        [](const Error&) {});
}

const Pace::Rates* Pace::ratesFor(const Run& run) const {
    const std::string& device = drawingOn_.empty() && devices_.current() ? devices_.current()->key : drawingOn_;
    // Another model may have taken the file's place since it was timed.
    if (const auto own = rates_.find({device, run.settings.model});
        own != rates_.end() && (own->second.build == run.build || own->second.build.empty() || run.build.empty()))
        return &own->second;
    const auto alike = std::ranges::find_if(rates_, [&](const auto& row) {
        return row.first.first == device && !run.build.empty() && row.second.build == run.build;
    });
    return alike == rates_.end() ? nullptr : &alike->second;
}

std::optional<double> Pace::estimate(const Run& run) const {
    const Rates* rates = ratesFor(run);
    if (!rates || !run.settings.draws())
        return {};
    const auto seconds = [&](const Settings& pass) {
        // A ControlNet is the smaller half of a UNet, tiles overlap, and a reference is as many tokens as the picture.
        const double work = (1 + 0.45 * double(pass.parts.controls.size())) * double(1 + pass.references.size()) *
                            (pass.tile > 0 ? 1.8 : 1);
        return pixels(pass) * (pass.steps * passes_per_step(pass) * work * rates->sampling + rates->decoding);
    };
    const bool twice = run.settings.total_steps() > run.settings.steps;
    return run.count * (seconds(run.settings) + (twice ? seconds(run.settings.second_pass()) : 0));
}

std::optional<double> Pace::estimate(const Job& job) const {
    const std::size_t runs = job.runs.size();
    const std::size_t samples = std::min(runs, sampled_runs);
    double seconds = 0;
    for (std::size_t i = 0; i < samples; ++i) {
        // Steps of the golden ratio fall in with no period that a grid may have.
        const auto spread = std::size_t(std::fmod(double(i) * std::numbers::phi, 1) * double(runs));
        const std::optional part = estimate(job.runs[samples == runs ? i : spread]);
        if (!part)
            return {};
        seconds += *part * double(runs) / double(samples);
    }
    return seconds;
}

std::optional<double> Pace::timeLeft() const {
    double seconds = 0;
    for (int row = 0; const QueueEntry& entry : queue_.entries()) {
        const QModelIndex index = queue_.index(row++);
        if (entry.set_aside)
            continue;
        const std::optional whole = estimate(entry.job());
        if (!whole)
            return {};
        const double step = index.data(JobList::StepRole).toDouble();
        const double begun = step > 0 ? std::min(1.0, step / index.data(JobList::StepsRole).toDouble()) : 0;
        seconds += *whole * std::max(0.0, 1 - (entry.saved_count() + begun) / entry.count());
    }
    return seconds;
}

void Pace::learn(const Settings& settings, const Timing& timing) {
    drawingOn_ = timing.device;
    const Table::key_type key{timing.device, settings.model};
    const Rates rates{1 / (timing.steps_per_second * passes_per_step(settings) * pixels(settings)),
                      timing.decoding_seconds / pixels(settings), timing.build};
    rates_[key] = rates;
    if (std::abs(written_[key].sampling / rates.sampling - 1) > change_worth_writing ||
        written_[key].build != rates.build) {
        written_ = rates_;
        background_.run([table = rates_] { return write(table); }, [](bool) {}, [](const Error&) {});
    }
    QTimer::singleShot(0, this, &Pace::changed); // The worker's next request comes first.
}

Pace::Table Pace::read() {
    QFile file(pace_file());
    const QJsonDocument json = QJsonDocument::fromJson(file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray());
    Table table;
    if (json["version"] != pace_version)
        return table;
    const QJsonArray rows = json["rates"].toArray();
    for (const QJsonValue row : rows)
        if (row["sampling"].toDouble() > 0)
            table[{row["device"].toString().toStdString(), path_from_qt(row["model"].toString())}] = {
                row["sampling"].toDouble(), row["decoding"].toDouble(), row["build"].toString().toStdString()};
    return table;
}

// It is a cache: what cannot be written is learnt again from one picture.
bool Pace::write(const Table& table) {
    QJsonArray rows;
    for (const auto& [key, rates] : table)
        rows << QJsonObject{{"device", to_qt(key.first)},
                            {"model", path_to_qt(key.second)},
                            {"sampling", rates.sampling},
                            {"decoding", rates.decoding},
                            {"build", to_qt(rates.build)}};
    std::filesystem::create_directories(folders::cache());
    QSaveFile file(pace_file());
    return file.open(QIODevice::WriteOnly) &&
           file.write(QJsonDocument(QJsonObject{{"version", pace_version}, {"rates", rows}}).toJson()) > 0 &&
           file.commit();
}

} // namespace tintype
