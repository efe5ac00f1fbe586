#version 450
// Ends a split product. The parts are added in a fixed order, so the result is the same every time.
#include "common.glsl"
#include "product_epilogue.glsl"

layout(local_size_x = light_threads) in;
layout(binding = 6) readonly buffer Partial { vec4 partial[]; };

void main() {
    const uint index = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint row = p.first_row + index / p.outputs;
    const uint column = index % p.outputs;
    if (row >= p.end_row)
        return;
    mat2x4 sums = mat2x4(0);
    for (uint split = 0; split < p.splits; ++split)
        sums += mat2x4(partial[partial_index(split, row, column)], partial[partial_index(split, row, column) + 1]);
    finish(row, column, sums);
}
