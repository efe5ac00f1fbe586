#pragma once

#include "backends/platform/install.h"
#include "render/worker/messages.h"

#include <QObject>
#include <QProcess>
#include <QTimer>

#include <chrono>
#include <deque>
#include <functional>

namespace tintype {

inline Error to_error(const message::Failed& failed) {
    return {failed.kind, failed.message, failed.fix};
}

/// The worker process: started when first needed, kept warm, and started again after a death.
class WorkerClient : public QObject {
public:
    using Listener = std::function<void(const message::Reply&)>;

    /// `patience` is how long a cancelled worker may stay silent before it is killed.
    explicit WorkerClient(const std::filesystem::path& program = install::worker(),
                          std::chrono::milliseconds patience = std::chrono::seconds(4));
    ~WorkerClient() override;

    /// Requests run in order. The listener hears each reply and, whatever becomes of the worker, one final reply.
    void send(message::Request request, Listener listener);

    /// Ends every request sent so far.
    void cancel();

    /// 0 while no worker runs.
    qint64 processId() const { return process_.processId(); }

private:
    struct Exchange {
        message::Request request;
        Listener listener;
    };

    void sendNext();
    void write(const message::Request& request);
    void readReplies();
    void readLog();
    void finish(const message::Reply& reply);
    void dismiss();
    void ended(const message::Failed& cause);
    message::Failed death() const;

    QProcess process_;
    QTimer killTimer_;
    message::FrameReader reader_;
    QByteArray logTail_;
    std::deque<Exchange> waiting_;
    Listener current_;
    bool cancelled_ = false;
    bool dismissed_ = false; ///< Killed by us, and not yet gone.
};

} // namespace tintype
