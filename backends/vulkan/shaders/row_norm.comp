#version 450
// A team of threads, no larger than a subgroup, takes a row, and reads it twice: the second time from the cache.
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"

layout(local_size_x = light_threads) in;
layout(constant_id = 0) const uint team = 8;

layout(push_constant) uniform Arguments {
    Rows x, weight, bias, result;
    uint first_row, end_row, vectors;
    float epsilon;
} p;

layout(binding = 0) readonly buffer X { uvec4 x[]; };
layout(binding = 1) readonly buffer Weight { uvec4 weight[]; };
layout(binding = 2) readonly buffer Bias { uvec4 bias[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

void main() {
    const uint wanted_row = p.first_row + (flat_workgroup() * light_threads + gl_LocalInvocationIndex) / team;
    const uint row = min(wanted_row, p.end_row - 1);
    const float pivot = unpack4(x[locate(p.x, row, 0)].xy).x;
    vec2 total = vec2(0);
    for (uint column = gl_LocalInvocationIndex % team; column < p.vectors; column += team) {
        const mat2x4 offset = unpack8(x[locate(p.x, row, column)]) - pivot;
        total += vec2(dot(offset[0] + offset[1], vec4(1)), dot(offset[0], offset[0]) + dot(offset[1], offset[1]));
    }
    [[unroll]] for (uint distance = 1; distance < team; distance *= 2)
        total += subgroupShuffleXor(total, distance);
    if (wanted_row != row)
        return;

    total /= float(8 * p.vectors);
    const float scale = inversesqrt(max(total.y - total.x * total.x, 0) + p.epsilon);
    for (uint column = gl_LocalInvocationIndex % team; column < p.vectors; column += team) {
        mat2x4 values = (unpack8(x[locate(p.x, row, column)]) - pivot - total.x) * scale;
        if (p.weight.stride != 0)
            values = matrixCompMult(values, unpack8(weight[p.weight.offset + column]));
        if (p.bias.stride != 0)
            values += unpack8(bias[p.bias.offset + column]);
        result[locate(p.result, row, column)] = pack8(values);
    }
}
