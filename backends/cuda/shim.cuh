#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

// All that the kernels in backends/gpu need to know of NVIDIA's chips, apart from their 16-bit types and the matrix
// unit.

#define TINTYPE_DEVICE __device__ __forceinline__
#define TINTYPE_KERNEL_ARGUMENT(Type) const __grid_constant__ Type

namespace tintype::gpu {

constexpr int warp_size = 32;
constexpr bool async_copies = __CUDA_ARCH__ >= 800;
constexpr bool fragments_ahead = true;

TINTYPE_DEVICE int lane() {
    return threadIdx.x % warp_size;
}
TINTYPE_DEVICE int warp() {
    return threadIdx.x / warp_size;
}
TINTYPE_DEVICE void sync_warp() {
    __syncwarp();
}
TINTYPE_DEVICE float shuffle_xor(float value, int mask) {
    return __shfl_xor_sync(~0U, value, mask);
}
TINTYPE_DEVICE bool in_any_lane(bool holds) {
    return __any_sync(~0U, holds);
}

/// Hides how a part of an address came about. The compiler otherwise mixes it with the constants added later, which
/// then cost a register each instead of folding into the instruction.
TINTYPE_DEVICE int opaque(int value) {
    asm("" : "+r"(value));
    return value;
}

template <class T>
TINTYPE_DEVICE T* opaque(T* pointer) {
    asm("" : "+l"(pointer));
    return pointer;
}

TINTYPE_DEVICE float fast_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

/// The sigmoid of x / sigmoid_scale. On an H200 it is within 4e-6.
constexpr float sigmoid_scale = 0.5F;
TINTYPE_DEVICE float sigmoid_of_scaled(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return fmaf(x, 0.5F, 0.5F);
}

struct alignas(16) Vector {
    std::uint32_t pairs[4];
};

template <class T>
TINTYPE_DEVICE T* global_pointer(std::uint64_t address) {
    return static_cast<T*>(__cvta_global_to_generic(address));
}

TINTYPE_DEVICE Vector load_vector(const Vector* from) {
    const uint4 bits = *reinterpret_cast<const uint4*>(from);
    return {bits.x, bits.y, bits.z, bits.w};
}

TINTYPE_DEVICE void store_vector(Vector* to, const Vector& vector) {
    *reinterpret_cast<uint4*>(to) = {vector.pairs[0], vector.pairs[1], vector.pairs[2], vector.pairs[3]};
}

/// Past the block's own cache, for what another block of the same kernel wrote.
TINTYPE_DEVICE float2 load_fresh(const float2* from) {
    return __ldcg(from);
}

using SharedAddress = std::uint32_t;

TINTYPE_DEVICE std::byte* shared_memory() {
    extern __shared__ __align__(128) std::byte dynamic_shared[];
    return dynamic_shared;
}

TINTYPE_DEVICE SharedAddress shared_address(const void* pointer) {
    return __cvta_generic_to_shared(pointer);
}

/// One vector, or zeros, on its way to shared memory. Work placed between start and finish hides its latency.
/// It has arrived after finish, commit_copies, await_copies and a barrier.
#if __CUDA_ARCH__ >= 800
struct SharedCopy {
    TINTYPE_DEVICE void start(SharedAddress to, const Vector* from, bool present) {
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                     "r"(present ? 16 : 0));
    }
    TINTYPE_DEVICE void finish() const {}
};

TINTYPE_DEVICE void commit_copies() {
    asm volatile("cp.async.commit_group;");
}

/// Waits until at most this many committed groups are under way.
template <int Pending>
TINTYPE_DEVICE void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}
#else
struct SharedCopy {
    SharedAddress target;
    Vector vector;

    TINTYPE_DEVICE void start(SharedAddress to, const Vector* from, bool present) {
        target = to;
        vector = {};
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.v4.b32 {%0, %1, %2, %3}, [%4]; }"
                     : "+r"(vector.pairs[0]), "+r"(vector.pairs[1]), "+r"(vector.pairs[2]), "+r"(vector.pairs[3])
                     : "l"(from), "r"(present ? 1 : 0));
    }
    TINTYPE_DEVICE void finish() const {
        asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(target), "r"(vector.pairs[0]),
                     "r"(vector.pairs[1]), "r"(vector.pairs[2]), "r"(vector.pairs[3]));
    }
};

TINTYPE_DEVICE void commit_copies() {}

template <int Pending>
TINTYPE_DEVICE void await_copies() {}
#endif

} // namespace tintype::gpu
