#version 450
// Finds out whether sums can become a left operand without a way through memory. One subgroup runs it.
#extension GL_KHR_shader_subgroup_vote : require
#include "matrix.glsl"

layout(local_size_x_id = 0) in;

layout(binding = 5) writeonly buffer Result { uint alike; };

shared uvec4 floats[16 * 4], halves[16 * 2]; // The same 16x16 numbers, all different.

void main() {
    for (uint n = gl_LocalInvocationIndex; n < 16 * 4; n += subgroup_size) {
        const vec4 numbers = vec4(0, 1, 2, 3) + float(4 * n);
        floats[n] = floatBitsToUint(numbers);
        const vec4 next = numbers + 4;
        if (n % 2 == 0)
            halves[n / 2] = uvec4(packHalf2x16(numbers.xy), packHalf2x16(numbers.zw), packHalf2x16(next.xy), packHalf2x16(next.zw));
    }
    barrier();
    Sums sums;
    Left loaded;
    coopMatLoad(sums, floats, 0, 4, by_rows);
    coopMatLoad(loaded, halves, 0, 2, by_rows);
    const Left turned = as_left(sums);
    bool same = matrix_cols == matrix_depth;
    [[unroll]] for (int e = 0; e < loaded.length(); ++e)
        same = same && turned[e] == loaded[e];
    same = subgroupAll(same);
    if (gl_LocalInvocationIndex == 0)
        alike = same ? 1 : 0;
}
