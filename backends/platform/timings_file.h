#pragma once

#include "backends/platform/cache_file.h"

#include <algorithm>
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

    /// Empty if the figures have to be timed. `time_answer` is called only if the kept ones are in doubt.
    std::string read(const std::function<double()>& time_answer);
    /// The same for figures of a fixed size; false if they have to be timed.
    bool read(std::span<std::byte> figures, const std::function<double()>& time_answer);

    /// In seconds, of an answer given while figures were timed.
    void note_answer(double seconds) { slowest_answer_ = std::max(slowest_answer_, seconds); }
    void write(std::span<const std::byte> figures) const;

private:
    CacheFile file_;
    double slowest_answer_ = 0; ///< Of those noted, and those behind the figures that were read.
};

} // namespace tintype
