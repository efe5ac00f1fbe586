#version 450
// Finds out two things about the lanes of a matrix. One subgroup runs it.
// Whether sums can become a left operand without a way through memory. And whether a right operand's lanes hold every
// fourth pair of a column, as NVIDIA's do: weights are then stored by pairs, so that a lane reads its own as one vector.
#extension GL_KHR_shader_subgroup_vote : require
#include "matrix.glsl"

layout(local_size_x_id = 0) in;

layout(binding = 5) writeonly buffer Result { uint sums_are_operands, by_pairs; };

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

    RightOf(narrow_cols) right;
    coopMatLoad(right, halves, 0, 2, by_columns);
    const uint first = gl_SubgroupInvocationID / 4 % 16 * 2, pair = gl_SubgroupInvocationID % 4;
    const RightOf(narrow_cols) made = as_narrow_right(uvec2(halves[first][pair], halves[first + 1][pair]));
    bool paired = narrow_cols == 8 && matrix_depth == 16 && subgroup_size == 32;
    [[unroll]] for (int e = 0; e < right.length(); ++e)
        paired = paired && made[e] == right[e];
    paired = subgroupAll(paired);
    if (gl_LocalInvocationIndex == 0) {
        sums_are_operands = same ? 1 : 0;
        by_pairs = paired ? 1 : 0;
    }
}
