#include "app/worker/worker_client.h"

#include "app/support/text.h"
#include "app/worker/terminal.h"
#include "backends/platform/process.h"

namespace tintype {
namespace {

constexpr qsizetype log_tail_bytes = 600;
constexpr int exit_patience_ms = 1000;
/// Silence is counted in ticks, not read from a clock, so that a suspend or Ctrl+Z is no hang.
constexpr int ticks_to_a_hang = 60;
constexpr const char* driver_fix =
    "Try again. If it keeps happening, update the graphics driver or try another device.";

message::Failed crash(int cause) {
    if (process::means_killed(cause))
        return {Error::Kind::failure,
                "The drawing process was killed, as happens when the computer runs out of memory.",
                "Try again, with other programs closed or at a smaller size."};
    return {Error::Kind::failure, "The drawing process crashed (" + process::crash_text(cause) + ").", driver_fix};
}

DeviceChoice choice_of(const message::Request& request) {
    return std::visit(
        [](const auto& alternative) {
            if constexpr (requires { alternative.choice; })
                return alternative.choice;
            else
                return DeviceChoice{};
        },
        request);
}

/// Only an exit returns all video memory, and some drivers fix the visible card when they are loaded.
bool needs_new_worker(const message::Request& request, const DeviceChoice& opened) {
    if (const auto* listing = std::get_if<message::ListDevices>(&request))
        return listing->test_again;
    const DeviceChoice choice = choice_of(request);
    return choice.backend != opened.backend || choice.device != opened.device || choice.avoided != opened.avoided;
}

} // namespace

void WorkerClient::Exchange::tell(const message::Reply& reply) const {
    if (sender)
        listener(reply);
}

WorkerClient::WorkerClient(std::filesystem::path program, std::chrono::milliseconds patience,
                           std::chrono::milliseconds silence)
    : program_(std::move(program)) {
    for (QTimer* timer : {&killTimer_, &abandonTimer_}) {
        timer->setSingleShot(true);
        timer->setInterval(patience);
    }
    silenceTimer_.setInterval(silence / ticks_to_a_hang);
    connect(&silenceTimer_, &QTimer::timeout, this, &WorkerClient::countSilence);
    connect(&killTimer_, &QTimer::timeout, this, &WorkerClient::dismiss);
    connect(&abandonTimer_, &QTimer::timeout, this, &WorkerClient::abandon);
    prepareProcess();
}

void WorkerClient::prepareProcess() {
    process_ = std::make_unique<QProcess>();
    process_->setProgram(path_to_qt(program_));
    process_->setArguments({"serve"});
    keep_from_terminal(*process_);
    connect(process_.get(), &QProcess::readyReadStandardOutput, this, &WorkerClient::readReplies);
    connect(process_.get(), &QProcess::readyReadStandardError, this, &WorkerClient::readLog);
    connect(process_.get(), &QProcess::finished, this, [this] { ended(death()); });
    connect(process_.get(), &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            ended({Error::Kind::failure,
                   "The drawing process " + quoted_path(program_) +
                       " could not be started: " + process_->errorString().toStdString() + '.',
                   "Install Tintype again."});
    });
}

WorkerClient::~WorkerClient() {
    process_->disconnect(this);
    process_->closeWriteChannel();
    if (process_->state() != QProcess::NotRunning && (current_ || !process_->waitForFinished(exit_patience_ms))) {
        process_->kill();
        process_->waitForFinished(exit_patience_ms);
    }
}

void WorkerClient::send(const QObject* sender, message::Request request, Listener listener) {
    waiting_.push_back({sender, std::move(request), std::move(listener)});
    QTimer::singleShot(0, this, &WorkerClient::sendNext);
}

void WorkerClient::cancel(const QObject* sender) {
    if (current_ && current_->sender == sender && !std::exchange(cancelled_, true)) {
        write(message::Cancel{});
        killTimer_.start();
    }
    dropWaiting(sender);
}

void WorkerClient::pause(const QObject* sender) {
    if (current_ && current_->sender == sender)
        write(message::Pause{});
    dropWaiting(sender);
}

void WorkerClient::release() {
    if (!current_ && waiting_.empty() && !dismissed_ && process_->state() != QProcess::NotRunning)
        dismiss();
}

void WorkerClient::dropWaiting(const QObject* sender) {
    std::deque<Exchange> dropped;
    for (Exchange& exchange : std::exchange(waiting_, {}))
        (exchange.sender == sender ? dropped : waiting_).push_back(std::move(exchange));
    for (const Exchange& exchange : dropped)
        exchange.tell(cancellation());
}

bool WorkerClient::holdsBack(const QObject* sender) const {
    return current_ && current_->sender != sender &&
           std::ranges::any_of(waiting_, [&](const Exchange& exchange) { return exchange.sender == sender; });
}

void WorkerClient::sendNext() {
    if (current_ || dismissed_ || waiting_.empty())
        return;
    if (opened_ && needs_new_worker(waiting_.front().request, *opened_))
        return dismiss();
    const message::Request request = waiting_.front().request;
    current_ = std::move(waiting_.front());
    waiting_.pop_front();
    silentTicks_ = 0;
    silenceTimer_.start();
    if (process_->state() == QProcess::NotRunning)
        process_->start();
    write(request);
    emit requestBegan();
}

void WorkerClient::write(const message::Request& request) {
    const std::vector<std::byte> bytes = message::frame(request);
    if (process_->state() != QProcess::NotRunning)
        process_->write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

void WorkerClient::readReplies() {
    const QByteArray bytes = process_->readAllStandardOutput();
    reader_.feed(std::as_bytes(std::span(bytes)));
    while (current_ && !dismissed_) {
        silentTicks_ = 0;
        std::optional<message::Reply> reply;
        try {
            reply = reader_.next_reply();
        } catch (const Error& error) {
            dismiss();
            return finish(message::Failed{Error::Kind::failure, error.what(), "Install Tintype again."});
        }
        if (!reply)
            return;
        if (std::holds_alternative<message::Pulse>(*reply))
            continue;
        if (std::holds_alternative<message::Opening>(*reply) && !std::exchange(opened_, choice_of(current_->request)))
            emit warmthChanged();
        if (!message::is_final(*reply)) {
            current_->tell(*reply);
            continue;
        }
        // Only a new process gets a lost device back.
        const auto* failed = std::get_if<message::Failed>(&*reply);
        if (failed && failed->kind == Error::Kind::device_lost)
            dismiss();
        finish(*reply);
        // The worker is idle, so its next request goes out before the window paints what this one has brought.
        if (process_->state() == QProcess::Running) {
            sendNext();
            process_->waitForBytesWritten(0);
        }
    }
}

void WorkerClient::readLog() {
    logTail_ = (logTail_ + process_->readAllStandardError()).right(log_tail_bytes);
}

void WorkerClient::countSilence() {
    if (++silentTicks_ == ticks_to_a_hang)
        dismiss();
}

void WorkerClient::finish(const message::Reply& reply) {
    killTimer_.stop();
    silenceTimer_.stop();
    cancelled_ = false;
    QTimer::singleShot(0, this, &WorkerClient::sendNext);
    if (const std::optional exchange = std::exchange(current_, {}))
        exchange->tell(reply);
}

void WorkerClient::dismiss() {
    dismissed_ = true;
    process_->kill();
    abandonTimer_.start();
}

// A process that is stuck in the kernel's part of a driver outlives being killed.
void WorkerClient::abandon() {
    const message::Failed cause = death();
    QProcess* stuck = process_.release();
    stuck->disconnect(this);
    connect(stuck, &QProcess::finished, stuck, &QObject::deleteLater);
    prepareProcess();
    ended(cause);
}

void WorkerClient::ended(message::Failed cause) {
    abandonTimer_.stop();
    if (std::exchange(opened_, {}))
        cause.kind = Error::Kind::device_lost;
    reader_ = {};
    logTail_.clear();
    dismissed_ = false;
    emit warmthChanged();
    finish(cancelled_ ? cancellation() : cause);
}

message::Failed WorkerClient::death() const {
    message::Failed failed{Error::Kind::failure,
                           "The drawing process ended with exit code " + std::to_string(process_->exitCode()) + '.',
                           "Try again. If it keeps happening, install Tintype again."};
    if (silentTicks_ >= ticks_to_a_hang)
        failed = {Error::Kind::failure, "The drawing process stopped answering.", driver_fix};
    else if (process_->exitStatus() == QProcess::CrashExit)
        failed = crash(process_->exitCode());
    if (const QString log = QString::fromUtf8(logTail_).simplified(); !log.isEmpty())
        failed.message += " It last reported: " + log.toStdString();
    return failed;
}

} // namespace tintype
