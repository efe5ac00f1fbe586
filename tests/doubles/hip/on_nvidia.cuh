#pragma once

#define __global__ __attribute__((global))
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads, blocks) __attribute__((launch_bounds(threads)))
#define TINTYPE_DEVICE __device__ inline __attribute__((always_inline))
#define TINTYPE_KERNEL_ARGUMENT(Type) const Type

#include "backends/hip/registers.cuh"

#include <__clang_cuda_builtin_vars.h>

namespace tintype::amd {

TINTYPE_DEVICE void sync_block() {
    asm volatile("barrier.sync 0;" ::: "memory");
}

TINTYPE_DEVICE void sync_wave() {
    if constexpr (wave_size == 32)
        asm volatile("bar.warp.sync -1;" ::: "memory");
    else
        asm volatile("barrier.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
}

TINTYPE_DEVICE void fence_device() {
    asm volatile("fence.sc.gpu;" ::: "memory");
}

TINTYPE_DEVICE unsigned atomic_increment(unsigned* counter, unsigned last) {
    return __nvvm_atom_inc_gen_ui(counter, last);
}

TINTYPE_DEVICE float exp2(float x) {
    return __nvvm_ex2_approx_ftz_f(x);
}

TINTYPE_DEVICE std::byte* dynamic_lds() {
    extern __shared__ __attribute__((aligned(128))) std::byte dynamic_shared[];
    return dynamic_shared;
}

} // namespace tintype::amd
