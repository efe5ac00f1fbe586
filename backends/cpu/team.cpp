#include "backends/cpu/team.h"

#include <atomic>
#include <chrono>
#include <exception>

namespace tintype::cpu {
namespace {

/// About what it costs to sleep and be woken.
constexpr std::chrono::microseconds longest_spin{100};

struct alignas(64) Progress {
    std::atomic<int> taken = 0;
    std::atomic<int> done = 0;

    void wait_for(std::int64_t tasks) const {
        const auto sleep_from = std::chrono::steady_clock::now() + longest_spin;
        for (int seen = done; seen < tasks; seen = done)
            if (std::chrono::steady_clock::now() > sleep_from)
                done.wait(seen);
    }
};

} // namespace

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

// Cores differ in speed and other programs use them too, so threads take tasks as they come free, and wait for tasks
// rather than for each other. At a barrier after every step, one thread without a core would hold up all the rest.
void Team::run(std::span<const Step> steps) const {
    std::vector<Progress> progress(steps.size());
    std::atomic_flag failed;
    std::exception_ptr error;
    const bool divisible = std::ranges::any_of(steps, [](const Step& step) { return step.pass.tasks > 1; });
    on_threads(divisible ? size() : 1, [&](int thread) {
        const SingleThreaded single_threaded;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const auto& [pass, shared, own] = steps[i];
            for (int task = progress[i].taken++; task < pass.tasks; task = progress[i].taken++) {
                const int area = pass.tasks < size() ? task : thread;
                try {
                    pass.body({task, shared, own + area * pass.own_bytes, streams_[thread]});
                } catch (...) {
                    if (!failed.test_and_set())
                        error = std::current_exception();
                }
                if (++progress[i].done == pass.tasks)
                    progress[i].done.notify_all();
            }
            progress[i].wait_for(pass.tasks);
        }
    });
    if (error)
        std::rethrow_exception(error);
}

} // namespace tintype::cpu
