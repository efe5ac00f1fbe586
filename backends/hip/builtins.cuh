#pragma once

// All that the kernels take from AMD's instruction set, one builtin to a function, and the words of the HIP language
// that its headers would supply. The tests replace this one file to run the rest on other processors.

#define __global__ __attribute__((global))
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads, blocks) __attribute__((amdgpu_flat_work_group_size(threads, threads)))
#define TINTYPE_DEVICE __device__ inline __attribute__((always_inline))
#define TINTYPE_KERNEL_ARGUMENT(Type) const Type

#include "backends/hip/registers.cuh"

namespace tintype::amd {

struct Index {
    unsigned x, y, z;
};

#define threadIdx (tintype::amd::Index{__builtin_amdgcn_workitem_id_x()})
#define blockDim (tintype::amd::Index{__builtin_amdgcn_workgroup_size_x()})
#define blockIdx                                                                                                       \
    (tintype::amd::Index{__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),                         \
                         __builtin_amdgcn_workgroup_id_z()})
#define gridDim (tintype::amd::Index{__builtin_amdgcn_grid_size_x() / blockDim.x, __builtin_amdgcn_grid_size_y()})

TINTYPE_DEVICE void sync_block() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/// Costs nothing: it only keeps the compiler from moving memory accesses across it.
TINTYPE_DEVICE void sync_wave() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

TINTYPE_DEVICE void fence_device() {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

/// Returns the old value. Past `last` it wraps to 0.
TINTYPE_DEVICE unsigned atomic_increment(unsigned* counter, unsigned last) {
    return __builtin_amdgcn_atomic_inc32(counter, last, __ATOMIC_RELAXED, "agent");
}

/// Moves a value that all lanes share into a scalar register.
TINTYPE_DEVICE int uniform(int value) {
    return __builtin_amdgcn_readfirstlane(value);
}

TINTYPE_DEVICE int hide_origin(int value) {
    asm("" : "+v"(value));
    return value;
}

/// What computes the value stays before this point, and what uses it after. Moved elsewhere, as the compiler likes to,
/// that arithmetic keeps so much in registers that they spill.
template <class T>
TINTYPE_DEVICE void settle(T& value) {
    asm volatile("" : "+v"(value));
}

/// The value in the lane whose number is a quarter of `byte_address`.
TINTYPE_DEVICE std::uint32_t bpermute(int byte_address, std::uint32_t value) {
    return __builtin_amdgcn_ds_bpermute(byte_address, value);
}

/// A bit for each lane in which it holds.
TINTYPE_DEVICE std::uint64_t ballot(bool holds) {
    return __builtin_amdgcn_ballot_w64(holds);
}

/// The value in the lane that each DPP control names.
template <int... Controls>
TINTYPE_DEVICE Words<sizeof...(Controls)> dpp(std::uint32_t value) {
    return {as<std::uint32_t>(__builtin_amdgcn_update_dpp(0U, value, Controls, 0xf, 0xf, true))...};
}

TINTYPE_DEVICE float exp2(float x) {
    return __builtin_amdgcn_exp2f(x);
}
TINTYPE_DEVICE float reciprocal(float x) {
    return __builtin_amdgcn_rcpf(x);
}
TINTYPE_DEVICE float reciprocal_root(float x) {
    return __builtin_amdgcn_rsqf(x);
}

TINTYPE_DEVICE float dot2(HalfPair a, HalfPair b, float sum) {
    return __builtin_amdgcn_fdot2(a, b, sum, false);
}

TINTYPE_DEVICE HalfPair packed_fma(HalfPair a, HalfPair b, HalfPair sum) {
    return __builtin_elementwise_fma(a, b, sum);
}

/// a b + c on gfx11. Lane l holds row l % 16 of a and column l % 16 of b; of c, column l % 16 in rows 2 i + l / 16.
TINTYPE_DEVICE Lane<float, 8> wmma(const Words<8>& a, const Words<8>& b, Lane<float, 8> c) {
    if constexpr (wide)
        return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as<Lane<short, 16>>(a), as<Lane<short, 16>>(b), c);
    else
        return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as<Lane<_Float16, 16>>(a), as<Lane<_Float16, 16>>(b), c);
}

/// On gfx12, lanes l and l + 16 share each line of a and b, and hold the rows i + 8 (l / 16) of c.
TINTYPE_DEVICE Lane<float, 8> wmma(const Words<4>& a, const Words<4>& b, Lane<float, 8> c) {
    if constexpr (wide)
        return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(as<Lane<short, 8>>(a), as<Lane<short, 8>>(b), c);
    else
        return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as<Lane<_Float16, 8>>(a), as<Lane<_Float16, 8>>(b), c);
}

// Pointers go by way of their address spaces, or every access would be a slow "flat" one.

template <class T>
TINTYPE_DEVICE T* global_pointer(std::uint64_t address) {
    return (T*)reinterpret_cast<__attribute__((address_space(1))) T*>(address);
}

template <class T>
TINTYPE_DEVICE T* lds_pointer(std::uint32_t address) {
    return (T*)as<__attribute__((address_space(3))) T*>(address);
}

TINTYPE_DEVICE std::uint32_t lds_address(const void* pointer) {
    return as<std::uint32_t>((const __attribute__((address_space(3))) void*)pointer);
}

TINTYPE_DEVICE std::byte* dynamic_lds() {
    extern __shared__ __attribute__((aligned(128))) std::byte dynamic_shared[];
    return dynamic_shared;
}

} // namespace tintype::amd
