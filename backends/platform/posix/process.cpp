#include "backends/platform/process.h"

#include <csignal>
#include <cstring>
#include <ctime>

namespace tintype::process {

void begin_app() {
    // A limit on file sizes should fail one write, as a full disk does, and not end the program.
    std::signal(SIGXFSZ, SIG_IGN);
}

void begin_worker() {}

std::chrono::microseconds processor_time() {
    return std::chrono::microseconds(std::clock()); // POSIX fixes the unit.
}

std::string crash_text(int cause) {
    return ::strsignal(cause);
}

bool means_killed(int cause) {
    return cause == SIGKILL;
}

} // namespace tintype::process
