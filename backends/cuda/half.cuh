#pragma once

#include "backends/cuda/shim.cuh"

#include <cuda_fp16.h>
#ifdef TINTYPE_WIDE_KERNELS
#include <cuda_bf16.h>
#endif

// The 16-bit type of activations and weights: f16, or bf16 in the wide kernels.

namespace tintype::gpu {

TINTYPE_DEVICE float f16_to_float(unsigned short bits) {
    return __half2float(__ushort_as_half(bits));
}

#ifdef TINTYPE_WIDE_KERNELS
using Half = __nv_bfloat16;
using HalfPair = __nv_bfloat162;

TINTYPE_DEVICE float to_float(Half value) {
    return __bfloat162float(value);
}
TINTYPE_DEVICE Half to_half(float value) {
    return __float2bfloat16_rn(value);
}

TINTYPE_DEVICE std::uint32_t pack_pair(float low, float high) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(low, high);
    return reinterpret_cast<const std::uint32_t&>(pair);
}

TINTYPE_DEVICE void unpack_pair(std::uint32_t bits, float& low, float& high) {
    low = __uint_as_float(bits << 16);
    high = __uint_as_float(bits & 0xffff0000U);
}
#else
using Half = __half;
using HalfPair = __half2;

TINTYPE_DEVICE float to_float(Half value) {
    return __half2float(value);
}
TINTYPE_DEVICE Half to_half(float value) {
    return __float2half_rn(value);
}

TINTYPE_DEVICE std::uint32_t pack_pair(float low, float high) {
    const __half2 pair = __floats2half2_rn(low, high);
    return reinterpret_cast<const std::uint32_t&>(pair);
}

TINTYPE_DEVICE void unpack_pair(std::uint32_t bits, float& low, float& high) {
    low = __low2float(reinterpret_cast<const __half2&>(bits));
    high = __high2float(reinterpret_cast<const __half2&>(bits));
}
#endif

TINTYPE_DEVICE std::uint32_t add_pairs(std::uint32_t a, std::uint32_t b) {
    const HalfPair sum = __hadd2(reinterpret_cast<const HalfPair&>(a), reinterpret_cast<const HalfPair&>(b));
    return reinterpret_cast<const std::uint32_t&>(sum);
}

} // namespace tintype::gpu
