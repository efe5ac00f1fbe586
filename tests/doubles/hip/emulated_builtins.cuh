#pragma once

// Takes the place of backends/hip/builtins.cuh, lane for lane, on an NVIDIA card or on the processor. The lanes of a
// wave exchange values through shared memory, so a wave of 64 is as easy as one of 32. The WMMA layouts are those that
// AMD's matrix instruction calculator prints.

#ifdef __NVPTX__
#include "tests/doubles/hip/on_nvidia.cuh"
#else
#include "tests/doubles/hip/on_processor.cuh"
#endif

namespace tintype::amd {

TINTYPE_DEVICE int uniform(int value) {
    return value;
}
TINTYPE_DEVICE int hide_origin(int value) {
    return value;
}
template <class T>
TINTYPE_DEVICE void settle(T& /*value*/) {}

TINTYPE_DEVICE float reciprocal(float x) {
    return 1 / x;
}
TINTYPE_DEVICE float reciprocal_root(float x) {
    return 1 / __builtin_sqrtf(x);
}

TINTYPE_DEVICE float dot2(HalfPair a, HalfPair b, float sum) {
    return float{a.x} * float{b.x} + float{a.y} * float{b.y} + sum;
}

TINTYPE_DEVICE HalfPair packed_fma(HalfPair a, HalfPair b, HalfPair sum) {
    const auto widen = [](HalfPair pair) { return __builtin_convertvector(pair, Lane<float, 2>); };
    return __builtin_convertvector(widen(a) * widen(b) + widen(sum), HalfPair);
}

template <class T>
TINTYPE_DEVICE T* global_pointer(std::uint64_t address) {
    return reinterpret_cast<T*>(address);
}

template <class T>
TINTYPE_DEVICE T* lds_pointer(std::uint32_t address) {
    return reinterpret_cast<T*>(dynamic_lds() + address);
}

TINTYPE_DEVICE std::uint32_t lds_address(const void* pointer) {
    return static_cast<const std::byte*>(pointer) - dynamic_lds();
}

/// Gives `read` what each lane of the wave has shown, and this lane's number.
template <int MaxThreads, class Shown, class Read>
TINTYPE_DEVICE auto across_wave(const Shown& shown, const Read& read) {
    __shared__ Shown board[MaxThreads];
    board[threadIdx.x] = shown;
    sync_wave();
    const auto result = read(board + threadIdx.x / wave_size * wave_size, static_cast<int>(threadIdx.x % wave_size));
    sync_wave();
    return result;
}

TINTYPE_DEVICE std::uint32_t bpermute(int byte_address, std::uint32_t value) {
    return across_wave<512>(value,
                            [&](const std::uint32_t* lanes, int) { return lanes[byte_address / 4 % wave_size]; });
}

TINTYPE_DEVICE std::uint64_t ballot(bool holds) {
    return across_wave<512>(holds, [](const bool* lanes, int) {
        std::uint64_t bits = 0;
        for (int lane = 0; lane < wave_size; ++lane)
            bits |= std::uint64_t{lanes[lane]} << lane;
        return bits;
    });
}

template <int Control>
TINTYPE_DEVICE int dpp_source(int lane) {
    constexpr bool quad_permute = Control <= 0xff;
    constexpr bool row_share = Control >= 0x150 && Control <= 0x15f;
    static_assert(quad_permute || (row_share && wave_size == 32), "gfx9 has no row_share");
    return quad_permute ? lane / 4 * 4 + (Control >> lane % 4 * 2 & 3) : lane / 16 * 16 + Control % 16;
}

template <int... Controls>
TINTYPE_DEVICE Words<sizeof...(Controls)> dpp(std::uint32_t value) {
    return across_wave<512>(value, [](const std::uint32_t* lanes, int lane) {
        return Words<sizeof...(Controls)>{lanes[dpp_source<Controls>(lane)]...};
    });
}

template <int Count>
struct Operands {
    Words<Count> a, b;
};

template <int Count>
TINTYPE_DEVICE float element(const Words<Count>& words, int index) {
    const auto bits = static_cast<std::uint16_t>(words.at[index / 2] >> index % 2 * 16);
    return wide ? as<float>(std::uint32_t{bits} << 16) : float{as<_Float16>(bits)};
}

/// gfx11: A[i][k] is element k of lanes i and i + 16, B[k][j] likewise of lanes j and j + 16, and D[i][j] is register
/// i / 2 of lane j + 16 (i % 2). The hardware may read either copy of an operand, so copies that differ give NaN.
__device__ __attribute__((noinline)) inline Lane<float, 8> wmma(const Words<8>& a, const Words<8>& b,
                                                                Lane<float, 8> c) {
    return across_wave<256>(Operands<8>{a, b}, [&](const Operands<8>* lanes, int lane) {
        for (int r = 0; r < 8; ++r) {
            for (int k = 0; k < 16; ++k)
                c[r] += element(lanes[2 * r + lane / 16].a, k) * element(lanes[lane % 16].b, k);
            if (lanes[lane ^ 16].a.at[r] != a.at[r] || lanes[lane ^ 16].b.at[r] != b.at[r])
                c = __builtin_nanf("");
        }
        return c;
    });
}

/// gfx12: A[i][k] is element k % 4 + 4 (k / 8) of lane i + 16 (k / 4 % 2), B[k][j] likewise, and D[i][j] is register
/// i % 8 of lane j + 16 (i / 8).
__device__ __attribute__((noinline)) inline Lane<float, 8> wmma(const Words<4>& a, const Words<4>& b,
                                                                Lane<float, 8> c) {
    return across_wave<256>(Operands<4>{a, b}, [&](const Operands<4>* lanes, int lane) {
        for (int r = 0; r < 8; ++r) {
            for (int k = 0; k < 16; ++k) {
                const Operands<4>* half = lanes + k / 4 % 2 * 16;
                const int index = k % 4 + k / 8 * 4;
                c[r] += element(half[r + lane / 16 * 8].a, index) * element(half[lane % 16].b, index);
            }
        }
        return c;
    });
}

} // namespace tintype::amd
