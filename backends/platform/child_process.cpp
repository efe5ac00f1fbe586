#include "backends/platform/child_process.h"

#include "backends/platform/utf8_path.h"

#include <format>

namespace tintype {

Error ChildProcess::not_started(const std::filesystem::path& program, const std::string& reason) {
    return failure(std::format("{} could not be started: {}.", to_utf8(program), reason), "Install Tintype again.");
}

std::optional<std::string> ChildProcess::read_line(std::chrono::milliseconds timeout) {
    while (pending_.find('\n') == std::string::npos)
        if (ending_ || !receive(timeout))
            return std::nullopt;
    std::string line = pending_.substr(0, pending_.find('\n'));
    pending_.erase(0, line.size() + 1);
    return line;
}

} // namespace tintype
