#include "backends/cpu/threads.h"

#include "backends/platform/host.h"

#include <omp.h>

#include <algorithm>

namespace tintype::cpu {

void on_threads(int threads, const std::function<void(int)>& work) {
#pragma omp parallel num_threads(threads) if (threads > 1)
    work(omp_get_thread_num());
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
