#pragma once

#include "backends/platform/cache_file.h"

#include <functional>
#include <span>

namespace tintype {

/// The cache's folder for all that was timed on devices.
constexpr const char* speeds_folder = "speeds";

/// A device's timings, kept so that it is timed once and its choices repeat. Another program's load spoils them, and
/// shows in how late the device answers a launch that does next to nothing. But some drivers always answer late, so
/// timings are given up only when the device proves to be much quicker than it was.
class TimingsFile {
public:
    TimingsFile(const std::string& name, int version);

    /// False if the figures have to be timed. `time_answer` is called only if the kept ones are in doubt.
    bool read(std::span<std::byte> figures, const std::function<double()>& time_answer) const;
    /// `slowest_answer` is in seconds, of those given while the figures were timed.
    void write(std::span<const std::byte> figures, double slowest_answer) const;

private:
    CacheFile file_;
};

} // namespace tintype
