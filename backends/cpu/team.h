#pragma once

#include "backends/cpu/kernel.h"
#include "backends/cpu/threads.h"

namespace tintype::cpu {

/// A pass with its memory.
struct Step {
    Pass pass;
    std::byte* shared;
    std::byte* own; ///< The first of the tasks' own areas.
};

/// The threads that run kernels.
class Team {
public:
    explicit Team(const Processor& processor);

    std::uint64_t scratch_bytes(const Kernel& kernel) const;
    /// Each step starts when all tasks of the one before are done.
    void run(std::span<const Step> steps) const;

private:
    int size() const { return static_cast<int>(streams_.size()); }

    std::vector<dnnl::stream> streams_; ///< One for each thread.
};

} // namespace tintype::cpu
