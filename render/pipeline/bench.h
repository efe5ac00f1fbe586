#pragma once

#include "render/forecast/picture_forecast.h"
#include "render/plan/residency.h"

#include <string>

namespace tintype {

struct BenchOptions {
    std::string weights{}; ///< The stored type, as in "q4_k". Empty for the 16 bits in which the model was published.
    bool profile = false;
    MemoryPolicy policy{};
    bool rough = false; ///< As with Settings::faster.
};

struct BenchResult {
    /// All ops of one kind and shape.
    struct Line {
        std::string op;
        int count;
        double milliseconds;
        double flops;
        double bytes; ///< Of each input and output, once.
        double forecast_milliseconds;

        void operator+=(const Line& other);
    };

    double milliseconds = 0;
    std::uint64_t peak_bytes = 0;
    /// Of that call, if it streams: without its copies, and without its ops.
    double compute_milliseconds = 0;
    double copy_milliseconds = 0;
    /// What the forecast says of the first two, from timings of its own. 0 if it says that the case cannot run.
    double forecast_milliseconds = 0;
    std::uint64_t forecast_peak_bytes = 0;
    std::vector<Line> profile; ///< Slowest first.
    /// With a profile: what the device does on a large square product, and on a large copy.
    double peak_flops_per_second = 0;
    double peak_bytes_per_second = 0;
};

/// Times one call of a network as a picture makes it, with its transfers, at true shapes on seeded weights: the median
/// of 20 on a GPU and the better of two on a processor. Throws if the output is not finite, or is all but zero.
/// The profile times each op by itself, repeated, so it finds its inputs in the cache more often than in a real call.
///
/// Any published model is a case: an unguided call at 1024x1024, whose peak includes reading the prompt.
BenchResult bench(std::string_view name, Device& device, const BenchOptions& options, const std::stop_token& stop = {});

} // namespace tintype
