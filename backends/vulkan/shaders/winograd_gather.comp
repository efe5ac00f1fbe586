#version 450
// From a square's row in each plane to its four pixels, which then end as a product's do.
#include "winograd.glsl"

layout(binding = 0) readonly buffer X { uvec4 x[]; };

// Along one axis, the sign with which each plane counts in each of two pixels.
const ivec4 signs[2] = {ivec4(1, 1, 1, 0), ivec4(0, 1, -1, -1)};

void main() {
    const uint thread = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint index = p.first_row + thread / p.outputs;
    const uint column = thread % p.outputs;
    if (index >= p.end_row)
        return;
    uvec4 planes[16];
    [[unroll]] for (uint plane = 0; plane < 16; ++plane)
        planes[plane] = x[locate(p.x, plane_row(plane, index), column)];
    const uvec4 biases = fetch_bias(column);
    const Square square = square_at(index);
    [[unroll]] for (int pixel = 0; pixel < 4; ++pixel) {
        const ivec2 step = ivec2(pixel / 2, pixel % 2);
        if (!is_inside(square, step))
            continue;
        const uint row = pixel_of(square, step);
        const uvec4 added = p.residual.stride != 0 ? residual[locate(p.residual, row, column)] : uvec4(0);
        mat2x4 sums = mat2x4(0);
        [[unroll]] for (uint plane = 0; plane < 16; ++plane) {
            const int factor = signs[step.x][plane / 4] * signs[step.y][plane % 4];
            if (factor != 0) // Else a NaN would reach a pixel that never reads it.
                sums += float(factor) * unpack8(planes[plane]);
        }
        finish(row, column, sums, biases, added);
    }
}
