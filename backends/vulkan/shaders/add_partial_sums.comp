#version 450
// Ends a split product. The parts are added in a fixed order, so the result is the same every time.
#include "common.glsl"
#include "product_epilogue.glsl"

layout(local_size_x = light_threads) in;
layout(binding = 6) readonly buffer Partial { vec4 partial[]; };

const uint batch = 4; // Loads under way at once.

void main() {
    const uint index = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint row = p.first_row + index / p.outputs;
    const uint column = index % p.outputs;
    if (row >= p.end_row)
        return;
    const uvec4 biases = fetch_bias(column), added = fetch_residual(row, column);
    mat2x4 sums = mat2x4(0);
    for (uint first = 0; first < p.splits; first += batch) {
        mat2x4 parts[batch];
        [[unroll]] for (uint i = 0; i < batch; ++i) {
            const uint at = partial_index(first + i, row, column);
            parts[i] = first + i < p.splits ? mat2x4(partial[at], partial[at + 1]) : mat2x4(0);
        }
        [[unroll]] for (uint i = 0; i < batch; ++i)
            sums += parts[i];
    }
    finish(row, column, sums, biases, added);
}
