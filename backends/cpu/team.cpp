#include "backends/cpu/team.h"

#include "backends/platform/host.h"

#include <omp.h>

#include <atomic>
#include <exception>

namespace tintype::cpu {

Team::Team(const Processor& processor) {
    for (int i = 0; i < processor.threads; ++i)
        streams_.emplace_back(processor.engine);
}

std::uint64_t Team::scratch_bytes(const Kernel& kernel) const {
    std::uint64_t own = 0;
    for (const Pass& pass : kernel.passes)
        own = std::max<std::uint64_t>(own, pass.own_bytes * std::min<std::int64_t>(pass.tasks, size()));
    return kernel.shared_bytes + own;
}

void Team::run(const Kernel& kernel, std::byte* scratch) const {
    for (const Pass& pass : kernel.passes)
        run(pass, scratch, scratch + kernel.shared_bytes);
}

void Team::run(const Pass& pass, std::byte* shared, std::byte* own) const {
    // Tasks are handed out as threads come free, since cores differ in speed and other programs use them too.
    std::atomic<std::int64_t> next = 0;
    std::exception_ptr error;
    // The team keeps its size even for few tasks, since OpenMP ends the threads that a region leaves out.
#pragma omp parallel num_threads(size()) if (pass.tasks > 1)
    if (const int thread = omp_get_thread_num(); thread < pass.tasks) {
        const SingleThreaded single_threaded;
        try {
            for (std::int64_t index = next++; index < pass.tasks; index = next++)
                pass.body({index, shared, own + thread * pass.own_bytes, streams_[thread]});
        } catch (...) {
#pragma omp critical
            error = std::current_exception();
        }
    }
    if (error)
        std::rethrow_exception(error);
}

int usable_threads() {
    const int threads = omp_get_max_threads();
    return std::min(threads, host::core_quota().value_or(threads));
}

SingleThreaded::SingleThreaded() : threads_before_(omp_get_max_threads()) {
    omp_set_num_threads(1);
}

SingleThreaded::~SingleThreaded() {
    omp_set_num_threads(threads_before_);
}

} // namespace tintype::cpu
