#pragma once

#include <cmath>

// What the kernels in backends/gpu ask of a vendor, apart from the matrix unit. builtins.cuh comes before this file.

namespace tintype::gpu {

using amd::as;
using amd::global_pointer;

constexpr int warp_size = amd::wave_size;
constexpr bool async_copies = false;
constexpr bool fragments_ahead = false;

// The parts of CUDA's dialect that the kernels use.
#define __syncthreads amd::sync_block
#define __threadfence amd::fence_device
#define __uint_as_float as<float, std::uint32_t>
#define atomicInc amd::atomic_increment
#define rsqrtf amd::reciprocal_root
#define fmaxf __builtin_fmaxf
#define fminf __builtin_fminf
#define fmaf __builtin_fmaf

struct alignas(8) float2 {
    float x, y;
};

struct alignas(16) float4 {
    float x, y, z, w;
};

TINTYPE_DEVICE int min(int a, int b) {
    return a < b ? a : b;
}

TINTYPE_DEVICE int lane() {
    return threadIdx.x % warp_size;
}
TINTYPE_DEVICE int warp() {
    return amd::uniform(threadIdx.x / warp_size);
}
TINTYPE_DEVICE void sync_warp() {
    amd::sync_wave();
}
TINTYPE_DEVICE float shuffle_xor(float value, int mask) {
    return as<float>(amd::bpermute(4 * (lane() ^ mask), as<std::uint32_t>(value)));
}
TINTYPE_DEVICE bool in_any_lane(bool holds) {
    return amd::ballot(holds) != 0;
}

TINTYPE_DEVICE int opaque(int value) {
    return amd::hide_origin(value);
}

/// Hiding a pointer's origin would hide its address space too.
template <class T>
TINTYPE_DEVICE T* opaque(T* pointer) {
    return pointer;
}

TINTYPE_DEVICE float fast_exp2(float x) {
    return amd::exp2(x);
}

/// The sigmoid of x / sigmoid_scale.
constexpr float sigmoid_scale = -1.44269504F;
TINTYPE_DEVICE float sigmoid_of_scaled(float x) {
    return amd::reciprocal(1 + amd::exp2(x));
}

struct Half {
    std::uint16_t bits;
};

TINTYPE_DEVICE float f16_to_float(unsigned short bits) {
    return as<_Float16>(bits);
}

TINTYPE_DEVICE float to_float(Half value) {
    return amd::wide ? as<float>(std::uint32_t{value.bits} << 16) : f16_to_float(value.bits);
}

TINTYPE_DEVICE Half to_half(float value) {
    if constexpr (!amd::wide)
        return as<Half>(static_cast<_Float16>(value));
    const auto bits = as<std::uint32_t>(value);
    return {static_cast<std::uint16_t>(__builtin_isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

TINTYPE_DEVICE std::uint32_t pack_pair(float low, float high) {
    return as<std::uint32_t>(amd::Lane<std::uint16_t, 2>{to_half(low).bits, to_half(high).bits});
}

TINTYPE_DEVICE void unpack_pair(std::uint32_t bits, float& low, float& high) {
    low = amd::wide ? as<float>(bits << 16) : static_cast<float>(as<amd::HalfPair>(bits).x);
    high = amd::wide ? as<float>(bits & 0xffff0000U) : static_cast<float>(as<amd::HalfPair>(bits).y);
}

TINTYPE_DEVICE std::uint32_t add_pairs(std::uint32_t a, std::uint32_t b) {
    float2 left, right;
    unpack_pair(a, left.x, left.y);
    unpack_pair(b, right.x, right.y);
    return pack_pair(left.x + right.x, left.y + right.y);
}

struct alignas(16) Vector {
    std::uint32_t pairs[4];
};

TINTYPE_DEVICE Vector load_vector(const Vector* from) {
    return as<Vector>(*reinterpret_cast<const amd::Lane<std::uint32_t, 4>*>(from));
}

TINTYPE_DEVICE void store_vector(Vector* to, const Vector& vector) {
    *reinterpret_cast<amd::Lane<std::uint32_t, 4>*>(to) = as<amd::Lane<std::uint32_t, 4>>(vector);
}

/// The fence before it has emptied this compute unit's caches.
TINTYPE_DEVICE float2 load_fresh(const float2* from) {
    return *from;
}

using SharedAddress = std::uint32_t;

TINTYPE_DEVICE std::byte* shared_memory() {
    return amd::dynamic_lds();
}

TINTYPE_DEVICE SharedAddress shared_address(const void* pointer) {
    return amd::lds_address(pointer);
}

/// One vector, or zeros, on its way to shared memory through registers.
struct SharedCopy {
    SharedAddress target;
    Vector vector;

    TINTYPE_DEVICE void start(SharedAddress to, const Vector* from, bool present) {
        target = to;
        vector = present ? load_vector(from) : Vector{};
    }
    TINTYPE_DEVICE void finish() const { store_vector(amd::lds_pointer<Vector>(target), vector); }
};

TINTYPE_DEVICE void commit_copies() {}

template <int Pending>
TINTYPE_DEVICE void await_copies() {}

} // namespace tintype::gpu
