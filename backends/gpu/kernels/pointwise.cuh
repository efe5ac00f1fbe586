#pragma once

#include "backends/gpu/kernels/vector.cuh"

namespace tintype::gpu {

/// Elementwise ops, gathers and copies: a thread for each vector.
TINTYPE_DEVICE void pointwise(const PointwiseArguments& p) {
    const unsigned index = blockIdx.x * light_threads + threadIdx.x;
    const int row = index / (p.channels / vector_width);
    const int column = index % (p.channels / vector_width);
    if (row >= p.rows)
        return;
    Values values = load(p.a, p.indices ? global_pointer<int>(p.indices)[row] : row, column);
    if (p.b.address) {
        const Values b = load(p.b, row / p.run, column);
        p.multiply ? values *= b : values += b;
    }
    activate(values, p.curve);
    store(p.out, row, column, values);
}

TINTYPE_DEVICE float from_f16_bits(unsigned bits) {
    return f16_to_float(static_cast<unsigned short>(bits));
}

TINTYPE_DEVICE float read_stored(DType dtype, std::uint64_t address, std::int64_t index) {
    switch (dtype) {
    case DType::f32:
        return global_pointer<float>(address)[index];
    case DType::f16:
        return from_f16_bits(global_pointer<std::uint16_t>(address)[index]);
    case DType::bf16:
        return __uint_as_float(unsigned{global_pointer<std::uint16_t>(address)[index]} << 16);
    case DType::i32:
        return static_cast<float>(global_pointer<std::int32_t>(address)[index]);
    case DType::f64:
        return static_cast<float>(global_pointer<double>(address)[index]);
    case DType::i64:
        return static_cast<float>(global_pointer<std::int64_t>(address)[index]);
    case DType::f8_e4m3: {
        const unsigned bits = global_pointer<std::uint8_t>(address)[index];
        return (bits & 0x7f) == 0x7f ? NAN : from_f16_bits((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
    }
    case DType::f8_e5m2:
        return from_f16_bits(unsigned{global_pointer<std::uint8_t>(address)[index]} << 8);
    }
    return NAN;
}

/// A thread for each of the output's rows and inputs, through all its taps.
TINTYPE_DEVICE void prepare_weight(const PrepareArguments& p) {
    const unsigned index = blockIdx.x * light_threads + threadIdx.x;
    const std::int64_t row = index / p.out_inputs;
    const int input = index % p.out_inputs;
    if (row >= p.out_rows)
        return;
    for (int tap = 0; tap < p.taps; ++tap) {
        const bool stored = row < p.rows && input < p.inputs;
        global_pointer<Half>(p.out)[(row * p.taps + tap) * p.out_inputs + input] =
            to_half(stored ? read_stored(p.dtype, p.source, (row * p.inputs + input) * p.taps + tap) : 0);
    }
}

} // namespace tintype::gpu
