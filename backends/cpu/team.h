#pragma once

#include "backends/cpu/kernel.h"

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

/// The number of threads that this computer can keep busy. OMP_NUM_THREADS lowers it.
int usable_threads();

/// While it lives, oneDNN plans for the calling thread alone and starts no others: the team does the threading.
class SingleThreaded {
public:
    SingleThreaded();
    SingleThreaded(const SingleThreaded&) = delete;
    SingleThreaded& operator=(const SingleThreaded&) = delete;
    ~SingleThreaded();

private:
    int threads_before_;
};

} // namespace tintype::cpu
