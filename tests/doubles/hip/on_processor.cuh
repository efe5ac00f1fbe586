#pragma once

// Blocks run one after another, and their threads take turns; see processor_machine.cpp.

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(threads, blocks)
#define TINTYPE_DEVICE inline
#define TINTYPE_KERNEL_ARGUMENT(Type) const Type&

#include "backends/hip/registers.cuh"
#include "tests/doubles/hip/running_thread.h"

extern "C" {
tintype::test::RunningThread* running_thread;
}

#define threadIdx (running_thread->thread)
#define blockIdx (running_thread->block)
#define blockDim (running_thread->threads)
#define gridDim (running_thread->blocks)

namespace tintype::amd {

inline void sync_block() {
    running_thread->wait(true);
}
inline void sync_wave() {
    running_thread->wait(false);
}
inline void fence_device() {}

inline unsigned atomic_increment(unsigned* counter, unsigned last) {
    const unsigned before = *counter;
    *counter = before >= last ? 0 : before + 1;
    return before;
}

inline float exp2(float x) {
    return __builtin_exp2f(x);
}

inline std::byte* dynamic_lds() {
    return running_thread->lds;
}

} // namespace tintype::amd
