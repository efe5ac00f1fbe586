#pragma once

#include "render/plan/residency.h"

#include <string>

namespace tintype {

struct BenchResult {
    /// All ops of one kind and shape.
    struct Line {
        std::string op;
        int count;
        double milliseconds;
        double flops;
    };

    double milliseconds;
    std::vector<Line> profile; ///< Slowest first.
};

/// Times one call of a network as a picture makes it, with its transfers, at true shapes on seeded weights: the median
/// of 20 on a GPU and the better of two on a processor. Throws if the output is not finite, or is all but zero.
/// The profile times each op by itself, repeated, so it finds its inputs in the cache more often than in a real call.
BenchResult bench(std::string_view name, Residency& residency, bool with_profile, const std::stop_token& stop = {});

} // namespace tintype
