#include "backends/platform/child_process.h"

#include "backends/platform/posix/environment.h"
#include "backends/platform/process.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <format>
#include <mutex>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tintype {

struct ChildProcess::Native {
    pid_t id = 0;
    int channel = -1;
};

ChildProcess::ChildProcess(const std::filesystem::path& program, std::span<const std::string> arguments)
    : native_(std::make_unique<Native>()) {
    std::vector<std::string> words{program.string()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

    // macOS cannot make sockets that are closed on exec from the start, and no other child may get these.
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    std::array<int, 2> ends{-1, -1};
    if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
        throw not_started(program, std::strerror(errno));
    for (const int end : ends)
        ::fcntl(end, F_SETFD, FD_CLOEXEC);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int error =
        ::posix_spawn(&native_->id, program.c_str(), &actions, nullptr, pointers.data(), native::environment());
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    native_->channel = ends[0];
    if (error != 0) {
        ::close(native_->channel);
        throw not_started(program, std::strerror(error));
    }
}

ChildProcess::~ChildProcess() {
    ::close(native_->channel);
    if (ending_)
        return;
    ::kill(native_->id, SIGKILL);
    std::thread([id = native_->id] { ::waitpid(id, nullptr, 0); }).detach();
}

bool ChildProcess::receive(std::chrono::milliseconds timeout) {
    if (pollfd wanted{native_->channel, POLLIN, 0}; ::poll(&wanted, 1, static_cast<int>(timeout.count())) <= 0)
        return false;
    std::array<char, 4096> buffer{};
    if (const ssize_t count = ::read(native_->channel, buffer.data(), buffer.size()); count > 0) {
        pending_.append(buffer.data(), static_cast<std::size_t>(count));
        return true;
    }
    if (int status = 0; ::waitpid(native_->id, &status, WNOHANG) != 0)
        ending_ = WIFSIGNALED(status) ? process::crash_text(WTERMSIG(status))
                                      : std::format("exit code {}", WEXITSTATUS(status));
    else
        std::this_thread::sleep_for(timeout); // It has closed its end, and is on its way out.
    return false;
}

} // namespace tintype
