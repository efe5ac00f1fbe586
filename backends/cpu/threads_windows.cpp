#include "backends/cpu/threads.h"

#include "backends/platform/error.h"
#include "backends/platform/windows/win32.h"

#include <omp.h>

#include <atomic>

// oneDNN uses Microsoft's OpenMP runtime, for which GCC cannot compile parallel regions. So that runtime is only told
// to start no threads, and ours come from the system's pool.

namespace tintype::cpu {

void on_threads(int threads, const std::function<void(int)>& work) {
    struct Shared {
        const std::function<void(int)>& work;
        std::atomic<int> joined = 0;
    } shared{work};
    const std::unique_ptr<TP_WORK, void (*)(TP_WORK*)> helpers(::CreateThreadpoolWork(
                                                                   [](TP_CALLBACK_INSTANCE*, void* context, TP_WORK*) {
                                                                       auto& [task, joined] =
                                                                           *static_cast<Shared*>(context);
                                                                       task(++joined);
                                                                   },
                                                                   &shared, nullptr),
                                                               ::CloseThreadpoolWork);
    if (!helpers)
        throw failure("No threads could be started: " + win32::error_text() + '.');
    for (int i = 1; i < threads; ++i)
        ::SubmitThreadpoolWork(helpers.get());
    work(0);
    ::WaitForThreadpoolWorkCallbacks(helpers.get(), TRUE); // Those that have not started are no longer needed.
}

int usable_threads() {
    static const int threads = omp_get_max_threads();
    return threads;
}

// Here the setting is the whole process's, so it is never undone.
SingleThreaded::SingleThreaded() : threads_before_(usable_threads()) {
    omp_set_num_threads(1);
}

SingleThreaded::~SingleThreaded() = default;

} // namespace tintype::cpu
