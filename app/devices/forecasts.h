#pragma once

#include "app/worker/worker_client.h"
#include "backends/platform/cache_file.h"

#include <QJsonObject>
#include <QSet>

namespace tintype {

class JobQueue;

/// A forecast as far as it is known.
struct Foreseen {
    std::optional<PictureForecast> forecast; ///< Empty if it is pending, or could not be made.
    bool pending = false;
};

/// The worker's forecasts, asked for one at a time and kept for a day. They give way to pictures.
class Forecasts : public QObject {
    Q_OBJECT

public:
    explicit Forecasts(WorkerClient& worker);
    /// Nothing is asked of the worker while the queue has a picture in hand or is paused with some to come.
    Forecasts(WorkerClient& worker, const JobQueue& queue);

    /// Never waits. If the answer is pending, ask again after changed(): what nobody wants any more is not made.
    /// The prompts, the seeds and the adapters are left out of account.
    Foreseen ask(message::Foresee request, const DeviceEntry& device);
    /// Waits, and handles events meanwhile.
    Foreseen await(const message::Foresee& request, const DeviceEntry& device);

    /// If not, only what is known already is answered. A device that is lost during a forecast disables them.
    void setEnabled(bool enabled) { enabled_ = enabled; }

signals:
    void changed();

private:
    bool held() const;
    void receive(const QString& key, const message::Reply& reply);

    WorkerClient& worker_;
    const JobQueue* queue_ = nullptr;
    CacheFile file_{"forecasts", 1};
    QJsonObject known_; ///< By a hash of the request and the device.
    QSet<QString> failed_;
    bool asking_ = false;
    bool waited_ = false; ///< Someone was told "pending" during a hold.
    bool enabled_ = true;
};

} // namespace tintype
