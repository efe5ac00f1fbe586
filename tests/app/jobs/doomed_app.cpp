// The app without its window, for queue_kill_test. It resumes its queue, and prints what befalls it.
//
//   doomed_app add FOLDER COUNT       queues a batch, and ends
//   doomed_app finish
//   doomed_app start 0 SHARE          dies that share of 50 ms after it has begun to read its queue
//   doomed_app clock N SHARE          dies that share of a picture's time after its Nth picture is drawn
//   doomed_app worker N SHARE         kills its worker then, and closes two pictures later
//   doomed_app CALL N                 dies at the Nth such call on a picture's hidden file or the queue's journal

#include "app/session.h"
#include "app/support/text.h"
#include "tests/app/jobs/disk_faults.h"

#include <QCoreApplication>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <future>
#include <thread>
#include <unistd.h>

using namespace tintype;

namespace {

using Seconds = std::chrono::duration<double>;

std::future<void> kill_after(pid_t process, Seconds delay) {
    std::packaged_task<void()> task([=] {
        std::this_thread::sleep_for(delay);
        if (kill(process, SIGKILL) == 0)
            std::puts("killed");
    });
    std::future done = task.get_future();
    std::thread(std::move(task)).detach();
    return done;
}

void die_at_call(const std::string& wanted, int count) {
    test::set_disk_fault([wanted, left = std::make_shared<std::atomic<int>>(count)](auto call, std::string_view path) {
        const bool ours = path.find("/.tintype-") != std::string_view::npos || path.ends_with("queue.sqlite-journal");
        return call == wanted && ours && !(call == "fsync" && path.ends_with("journal")) && --*left == 0
                   ? raise(SIGKILL)
                   : 0;
    });
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const QString mode = arguments.value(1);
    const int count = arguments.value(2).toInt();
    const double share = arguments.value(3).toDouble();
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    die_at_call(mode.toStdString(), count);
    if (mode == "start")
        kill_after(getpid(), share * Seconds(0.05));

    Session session;
    JobQueue& queue = session.queue;
    QObject::connect(&queue, &JobQueue::restored, [&](qint64 pictures, bool crashed) {
        std::printf("restored %s%s\n", queue.paused() || pictures == 0 ? "paused" : "running",
                    crashed ? " crashed" : "");
        if (mode == "add") {
            const Settings settings{.model = install::starter_model(),
                                    .prompt = "fox",
                                    .steps = 2,
                                    .sampler = "euler_ancestral",
                                    .width = 32,
                                    .height = 32};
            queue.setPaused(true);
            queue.add({.runs = {{settings, "starter", arguments.value(3).toInt()}},
                       .destination = {path_from_qt(arguments.value(2))}});
            return QCoreApplication::quit();
        }
        // Three deaths in a row on one picture set its job aside.
        if (queue.rowCount() > 0)
            queue.retry(queue.entries().front().id(), {});
        queue.setPaused(false);
    });
    QObject::connect(&queue, &JobQueue::drained, &QCoreApplication::quit);

    int drawn = 0, drawn_since_kill = 0;
    std::future<void> killing;
    auto last = std::chrono::steady_clock::now();
    QObject::connect(&queue, &JobQueue::timed, [&] {
        const auto before = std::exchange(last, std::chrono::steady_clock::now());
        const Seconds delay = share * (last - before);
        if (++drawn == count && mode == "clock")
            kill_after(getpid(), delay);
        else if (drawn == count && mode == "worker" && session.worker.processId() > 0)
            killing = kill_after(pid_t(session.worker.processId()), delay);
        else if (killing.valid() && killing.wait_for(Seconds(0)) == std::future_status::ready &&
                 ++drawn_since_kill == 2)
            QCoreApplication::quit();
    });
    const int exit_code = QCoreApplication::exec();
    queue.suspend();
    return exit_code;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
