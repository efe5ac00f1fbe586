#pragma once

#include "backends/platform/error.h"

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace tintype {

/// A program that reports in lines on its standard output. Its standard input stays open, and silent, while this lives.
class ChildProcess {
public:
    ChildProcess(const std::filesystem::path& program, std::span<const std::string> arguments);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    /// Kills it, and does not wait: a process that is stuck in a driver may never go.
    ~ChildProcess();

    /// Empty if none came in time, or if it has ended.
    std::optional<std::string> read_line(std::chrono::milliseconds timeout);
    /// How it ended, such as "Aborted" or "exit code 3", once read_line has found that.
    const std::optional<std::string>& ending() const { return ending_; }

private:
    struct Native;

    static Error not_started(const std::filesystem::path& program, const std::string& reason);
    /// Adds to pending_ and returns true, or else may set ending_.
    bool receive(std::chrono::milliseconds timeout);

    std::unique_ptr<Native> native_;
    std::string pending_;
    std::optional<std::string> ending_;
};

} // namespace tintype
