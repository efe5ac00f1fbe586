#version 450
// From the 4x4 pixels about a square to its row in each plane. A thread takes half a vector.
#include "winograd.glsl"

layout(binding = 0) readonly buffer X { uvec2 x[]; };

mat4 spread(mat4 d) {
    return mat4(d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]);
}

void main() {
    const uint thread = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint index = p.first_row + thread / (2 * p.inputs);
    const uint column = thread % (2 * p.inputs);
    if (index >= p.end_row)
        return;
    const Square square = square_at(index);
    mat4 lines[4];
    [[unroll]] for (int i = 0; i < 4; ++i) {
        [[unroll]] for (int j = 0; j < 4; ++j) {
            const ivec2 step = ivec2(i, j) - 1;
            lines[i][j] = unpack4(is_inside(square, step) ? x[2 * locate(p.x, pixel_of(square, step), 0) + column] : uvec2(0));
        }
        lines[i] = spread(lines[i]);
    }
    [[unroll]] for (uint j = 0; j < 4; ++j) {
        const mat4 planes = spread(mat4(lines[0][j], lines[1][j], lines[2][j], lines[3][j]));
        [[unroll]] for (uint i = 0; i < 4; ++i)
            half_result[2 * locate(p.result, plane_row(4 * i + j, index), 0) + column] = pack4(planes[i]);
    }
}
