#include "backends/platform/pipe.h"

#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <unistd.h>

namespace tintype {

ParentPipe::ParentPipe()
    : input_(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)), output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    std::signal(SIGPIPE, SIG_IGN);
}

ParentPipe::~ParentPipe() {
    ::close(input_);
    ::close(output_);
}

std::size_t ParentPipe::read(std::span<std::byte> into) const {
    while (true) {
        const ssize_t count = ::read(input_, into.data(), into.size());
        if (count >= 0)
            return static_cast<std::size_t>(count);
        if (errno != EINTR)
            return 0;
    }
}

bool ParentPipe::write(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::write(output_, bytes.data(), bytes.size());
        if (count >= 0)
            bytes = bytes.subspan(static_cast<std::size_t>(count));
        else if (errno != EINTR)
            return false;
    }
    return true;
}

} // namespace tintype
