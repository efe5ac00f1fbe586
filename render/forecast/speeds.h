#pragma once

#include "backends/platform/timings_file.h"
#include "render/forecast/specimen.h"
#include "render/forecast/stopwatch.h"
#include "render/plan/plan.h"

#include <map>
#include <stop_token>

namespace tintype {

/// What work costs on a device, in seconds. Each figure is timed when it is first needed, for some milliseconds, and
/// kept in the cache for that device, driver, tier and build, as TimingsFile says.
class Speeds {
public:
    /// Timing takes up to a few hundred MiB of the device, and less under a small `limit`; 0 is none.
    Speeds(Device& device, std::uint64_t limit, std::stop_token stop = {});
    Speeds(const Speeds&) = delete;
    Speeds& operator=(const Speeds&) = delete;
    ~Speeds();

    /// Has every device timed anew.
    static void forget_all();

    double of(const Op& op);
    /// Of one run, with what it streams. `pinned_bytes` of that wait in pinned memory.
    double of(const Plan& plan, std::uint64_t pinned_bytes = 0);
    /// Of sending bytes from a file that is in memory.
    double of_sending(std::uint64_t bytes);
    /// Of a graph's ops, with each one's inputs brought from the host and its result taken back.
    double in_bands(const Graph& graph);
    /// Of giving a plan its inputs and taking its outputs.
    double of_exchange(const Plan& plan);

    /// What the driver counts beyond our own buffers.
    std::uint64_t driver_bytes();

    /// Gives back the memory that timing took.
    void rest() { stopwatch_.reset(); }

private:
    double figure(const std::string& name, const std::function<double(Stopwatch&)>& measure);
    double of_specimen(const Op& specimen);
    const Op& busy_product();

    Device& device_;
    std::stop_token stop_;
    TimingsFile file_;
    std::string stamp_;
    std::map<std::string, double> figures_;
    int learnt_ = 0;
    std::optional<Stopwatch> stopwatch_;
    std::optional<Op> busy_product_;
    SpecimenBounds bounds_;
};

} // namespace tintype
