#include "app/cli/console.h"

#include "app/support/text.h"
#include "backends/platform/terminal.h"

#include <QJsonDocument>

#include <csignal>
#include <cstdio>

namespace tintype::cli {
namespace {

constexpr int interrupt_signals[] = {SIGINT, SIGTERM};
constexpr int poll_ms = 50;

/// A signal handler can reach nothing but a global.
volatile std::sig_atomic_t interrupt_pending = 0;

void note_interrupt(int signal) {
    interrupt_pending = 1;
    std::signal(signal, SIG_DFL);
}

void write_line(std::FILE* stream, const std::string& text) {
    show_progress({});
    terminal::write(stream, text + '\n');
}

} // namespace

void print(const QString& line) {
    write_line(stdout, line.toStdString());
}

void print(const QJsonObject& object) {
    write_line(stdout, QJsonDocument(object).toJson(QJsonDocument::Compact).toStdString());
}

void say(const std::string& message) {
    write_line(stderr, message);
}

int report(const Error& error) {
    say("tintype: " + with_fix(error));
    return error.kind() == Error::Kind::bad_input ? 2 : 1;
}

void show_progress(const QString& text) {
    if (terminal::is_behind(stderr))
        terminal::write(stderr, "\r\x1b[K" + text.toStdString());
}

bool can_ask() {
    return terminal::is_behind(stdin) && terminal::is_behind(stderr);
}

void ask_user(QObject* context, const QString& question, std::function<void(bool)> answered) {
    show_progress(question + " [y/N] ");
    auto* poll = new QTimer(context);
    poll->callOnTimeout(context, [poll, answered = std::move(answered)] {
        if (const std::optional<std::string> line = terminal::typed_line()) {
            poll->stop();
            answered(to_qt(*line).trimmed().startsWith('y', Qt::CaseInsensitive));
        }
    });
    poll->start(poll_ms);
}

InterruptWatch::InterruptWatch(std::function<void()> interrupted) {
    for (const int signal : interrupt_signals)
        std::signal(signal, note_interrupt);
    poll_.callOnTimeout([this, interrupted = std::move(interrupted)] {
        if (!interrupt_pending)
            return;
        poll_.stop();
        interrupted();
    });
    poll_.start(poll_ms);
}

InterruptWatch::~InterruptWatch() {
    for (const int signal : interrupt_signals)
        std::signal(signal, SIG_DFL);
}

} // namespace tintype::cli
