#include "app/devices/forecasts.h"

#include "app/jobs/job_queue.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QEventLoop>
#include <QJsonDocument>

namespace tintype {
namespace {

/// A forecast hangs on how much memory other programs left free.
constexpr qint64 forecast_lifetime_seconds = 24 * 60 * 60;

constexpr std::pair<const char*, double PictureForecast::*> forecast_times[] = {
    {"seconds", &PictureForecast::seconds},
    {"first_seconds", &PictureForecast::first_seconds},
    {"step_seconds", &PictureForecast::step_seconds},
    {"decode_seconds", &PictureForecast::decode_seconds},
};

QJsonObject stored_forecast(const PictureForecast& forecast) {
    QJsonObject row{{"made", QDateTime::currentSecsSinceEpoch()},
                    {"fit", int(forecast.fit)},
                    {"peak_bytes", qint64(forecast.peak_bytes)},
                    {"reads_disk", forecast.reads_disk}};
    for (const auto& [key, member] : forecast_times)
        row[key] = forecast.*member;
    return row;
}

PictureForecast forecast_from_stored(const QJsonValue& row) {
    PictureForecast forecast{PictureForecast::Fit(row["fit"].toInt()), std::uint64_t(row["peak_bytes"].toInteger()),
                             row["reads_disk"].toBool()};
    for (const auto& [key, member] : forecast_times)
        forecast.*member = row[key].toDouble();
    return forecast;
}

Settings what_takes_time(const Settings& settings) {
    const ModelParts& parts = settings.parts;
    return {.model = settings.model,
            .steps = settings.steps,
            .cfg = settings.guided() ? 2.0 : 1.0,
            .sampler = settings.sampler,
            .schedule = settings.schedule,
            .width = settings.width,
            .height = settings.height,
            .parts = {.vae = parts.vae, .text_encoders = parts.text_encoders},
            .faster = settings.faster};
}

// A device that is tested again has another speed.
QString forecast_key(const message::Foresee& request, const DeviceEntry& device) {
    const std::vector<std::byte> bytes = message::frame(message::Request(request));
    QCryptographicHash hash(QCryptographicHash::Sha1);
    hash.addData(QByteArrayView(bytes));
    hash.addData(std::string(install::version()) + device.key + device.driver + device.tier +
                 std::to_string(device.flops_per_second));
    return QString::fromLatin1(hash.result().toHex());
}

} // namespace

Forecasts::Forecasts(WorkerClient& worker) : worker_(worker) {
    const QJsonObject stored = QJsonDocument::fromJson(QByteArray::fromStdString(file_.read())).object();
    for (const QString& key : stored.keys())
        if (std::abs(QDateTime::currentSecsSinceEpoch() - stored[key]["made"].toInteger()) < forecast_lifetime_seconds)
            known_[key] = stored[key];
}

Forecasts::Forecasts(WorkerClient& worker, const JobQueue& queue) : Forecasts(worker) {
    queue_ = &queue;
    const auto follow = [this] {
        if (held())
            worker_.cancel(this);
        else if (std::exchange(waited_, false))
            emit changed();
    };
    connect(&queue, &JobQueue::stateChanged, this, follow);
    connect(&queue, &JobQueue::rowsRemoved, this, follow, Qt::QueuedConnection);
}

bool Forecasts::held() const {
    return queue_ && (queue_->running() || (queue_->paused() && queue_->rowCount() > 0));
}

Foreseen Forecasts::ask(message::Foresee request, const DeviceEntry& device) {
    request.settings = what_takes_time(request.settings);
    const QString key = forecast_key(request, device);
    if (known_.contains(key))
        return {forecast_from_stored(known_.value(key))};
    if (!enabled_ || failed_.contains(key))
        return {};
    if (held())
        waited_ = true;
    else if (!std::exchange(asking_, true))
        worker_.send(this, std::move(request), std::bind_front(&Forecasts::receive, this, key));
    return {.pending = true};
}

Foreseen Forecasts::await(const message::Foresee& request, const DeviceEntry& device) {
    QEventLoop loop;
    connect(this, &Forecasts::changed, &loop, &QEventLoop::quit);
    while (ask(request, device).pending)
        loop.exec();
    return ask(request, device);
}

void Forecasts::receive(const QString& key, const message::Reply& reply) {
    if (!message::is_final(reply))
        return;
    asking_ = false;
    if (const auto* forecast = std::get_if<PictureForecast>(&reply)) {
        known_[key] = stored_forecast(*forecast);
        file_.write(QJsonDocument(known_).toJson(QJsonDocument::Compact).toStdString());
    } else if (const Error::Kind kind = std::get<message::Failed>(reply).kind; kind != Error::Kind::cancelled) {
        failed_ << key;
        enabled_ &= kind != Error::Kind::device_lost; // No forecast is worth another reset of the driver.
    }
    emit changed();
}

} // namespace tintype
