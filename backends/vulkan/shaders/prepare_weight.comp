#version 450
// From stacked parts of [rows][inputs][taps] to [rows][taps][inputs] or, transposed, to [taps][inputs][rows].
// A thread writes one vector, which may draw on several parts.
#include "common.glsl"

layout(local_size_x = light_threads) in;

struct Part {
    uint offset; // Bytes.
    uint end_row;
    uint inputs;
    uint dtype;
};

layout(push_constant) uniform Arguments {
    Part parts[5];
    uint result;
    uint first_row, end_row;
    uint rows, inputs, taps;
    uint transposed;
} p;

layout(binding = 0) readonly buffer Part0 { uint part0[]; };
layout(binding = 1) readonly buffer Part1 { uint part1[]; };
layout(binding = 2) readonly buffer Part2 { uint part2[]; };
layout(binding = 3) readonly buffer Part3 { uint part3[]; };
layout(binding = 4) readonly buffer Part4 { uint part4[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

// DType, and the size of each as a power of two.
const uint f32 = 0, f16 = 1, bf16 = 2, i32 = 3, f64 = 4, i64 = 5, f8_e4m3 = 6, f8_e5m2 = 7;
const uint size_shifts[8] = {2, 1, 1, 2, 3, 3, 0, 0};

uint word(uint part, uint index) {
    return part == 0 ? part0[index] : part == 1 ? part1[index] : part == 2 ? part2[index] : part == 3 ? part3[index] : part4[index];
}

// Without 64-bit types, which few drivers have. What f16 cannot hold either way need not be exact.
float from_f64(uint low, uint high) {
    const int exponent = int(high >> 20 & 0x7ffu) - 1023 + 127;
    const uint mantissa = (high & 0xfffffu) << 3 | low >> 29;
    const uint magnitude = exponent == 0x7ff - 1023 + 127 ? 0x7f800000u | mantissa : uint(clamp(exponent, 0, 254)) << 23 | mantissa;
    return uintBitsToFloat((high & 0x80000000u) | magnitude);
}

float decode(uint part, Part about, uint index) {
    const uint at = about.offset + (index << size_shifts[about.dtype]);
    const uint bits = word(part, at / 4) >> at % 4 * 8;
    switch (about.dtype) {
    case f32:
        return uintBitsToFloat(bits);
    case f16:
        return unpackHalf2x16(bits).x;
    case bf16:
        return uintBitsToFloat(bits << 16);
    case i32:
        return float(int(bits));
    case f64:
        return from_f64(bits, word(part, at / 4 + 1));
    case i64:
        return float(int(word(part, at / 4 + 1) + (bits >> 31))) * 4294967296.0 + float(int(bits));
    case f8_e4m3:
        return unpackHalf2x16((bits & 0x7fu) == 0x7fu ? 0x7e00u : (bits & 0x80u) << 8 | (bits & 0x7fu) << 7).x * 256;
    default:
        return unpackHalf2x16(bits << 8).x;
    }
}

float stored(uint row, uint column, uint tap) {
    uint part = 0, first_row = 0;
    Part about = p.parts[0];
    [[unroll]] for (uint next = 1; next < 5; ++next) {
        if (row >= about.end_row) {
            part = next;
            first_row = about.end_row;
            about = p.parts[next];
        }
    }
    if (row >= about.end_row || column >= about.inputs)
        return 0;
    return decode(part, about, ((row - first_row) * about.inputs + column) * p.taps + tap);
}

void main() {
    const uvec2 step = p.transposed != 0 ? uvec2(1, 0) : uvec2(0, 1); // Rows and columns from one value to the next.
    const uint index = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint columns = p.inputs >> 3 * step.y;
    const uint tap = index % p.taps;
    const uint column = index / p.taps % columns << 3 * step.y;
    const uint row = p.first_row + (index / p.taps / columns << 3 * step.x);
    if (row >= p.end_row)
        return;
    float values[8];
    [[dont_unroll]] for (uint i = 0; i < 8; ++i)
        values[i] = stored(row + i * step.x, column + i * step.y, tap);
    const uint at = p.transposed != 0 ? (tap * p.inputs + column) * ((p.rows + 7) / 8) + row / 8 : (row * p.taps + tap) * columns + column / 8;
    result[p.result + at] = pack8(mat2x4(values[0], values[1], values[2], values[3], values[4], values[5], values[6], values[7]));
}
