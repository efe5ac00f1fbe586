#version 450
// Elementwise ops, gathers and copies: result[row] = curve(a[indices[row]] + or * b[row / run]).
// A gather writes only the rows whose sources lie in the bound window of a.
#include "common.glsl"

layout(local_size_x = light_threads) in;

layout(push_constant) uniform Arguments {
    Rows a, b, indices, result;
    uint first_row, end_row, vectors;
    uint first_source, end_source;
    uint run, multiply;
    Curve curve;
} p;

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) readonly buffer Indices { uint indices[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

void main() {
    const uint index = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint row = p.first_row + index / p.vectors;
    const uint column = index % p.vectors;
    if (row >= p.end_row)
        return;
    const uint source = p.indices.stride != 0 ? indices[p.indices.offset + row] : row;
    if (source < p.first_source || source >= p.end_source)
        return;
    mat2x4 values = unpack8(a[locate(p.a, source, column)]);
    if (p.b.stride != 0) {
        const mat2x4 other = unpack8(b[locate(p.b, row / p.run, column)]);
        values = p.multiply != 0 ? matrixCompMult(values, other) : values + other;
    }
    result[locate(p.result, row, column)] = pack8(activate(values, p.curve));
}
