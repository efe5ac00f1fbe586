#version 450
// A team of threads takes one head of one row. Each keeps some units of it in registers: runs of vectors that hold whole
// pairs, which is one vector if pairs are adjacent, and else one from each half of the head.
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"

layout(local_size_x = light_threads) in;

layout(constant_id = 0) const uint head_vectors = 16;
layout(constant_id = 1) const uint unit_vectors = 1;

layout(push_constant) uniform Arguments {
    Rows x, weight, turns, result;
    uint first_row, end_row, heads, tokens;
    float epsilon;
} p;

layout(binding = 0) readonly buffer X { uvec4 x[]; };
layout(binding = 1) readonly buffer Weight { uvec4 weight[]; };
layout(binding = 2) readonly buffer Turns { vec4 turns[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

const uint team = 8; // No subgroup is smaller.
const uint units = head_vectors / unit_vectors;
const uint passes = (units + team - 1) / team;

// Turns the four pairs (a, b) whose cosines and sines start here.
void turn(inout vec4 a, inout vec4 b, uint at) {
    const vec4 cosines = vec4(turns[at].xz, turns[at + 1].xz), sines = vec4(turns[at].yw, turns[at + 1].yw);
    const vec4 turned = a * cosines - b * sines;
    b = a * sines + b * cosines;
    a = turned;
}

void main() {
    const uint thread = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint wanted_row = p.first_row + thread / team / p.heads;
    const uint row = min(wanted_row, p.end_row - 1);
    const uint head = thread / team % p.heads * head_vectors;

    uvec4 fetched[passes * unit_vectors];
    float squares = 0;
    [[unroll]] for (uint i = 0; i < passes * unit_vectors; ++i) {
        const uint unit = i / unit_vectors * team + thread % team;
        fetched[i] = unit < units ? x[locate(p.x, row, head + i % unit_vectors * units + unit)] : uvec4(0);
        const mat2x4 values = unpack8(fetched[i]);
        squares += dot(values[0], values[0]) + dot(values[1], values[1]);
    }
    [[unroll]] for (uint distance = 1; distance < team; distance *= 2)
        squares += subgroupShuffleXor(squares, distance);
    const float scale = inversesqrt(squares / float(8 * head_vectors) + p.epsilon);

    [[unroll]] for (uint pass = 0; pass < passes; ++pass) {
        const uint unit = pass * team + thread % team;
        if (wanted_row != row || unit >= units)
            continue;
        mat2x4 values[2];
        [[unroll]] for (uint i = 0; i < unit_vectors; ++i)
            values[i] = matrixCompMult(unpack8(fetched[pass * unit_vectors + i]) * scale, unpack8(weight[p.weight.offset + i * units + unit]));
        const uint at = locate(p.turns, row % p.tokens, 2 * unit_vectors * unit);
        if (unit_vectors == 2) {
            turn(values[0][0], values[1][0], at);
            turn(values[0][1], values[1][1], at + 2);
        } else {
            vec4 a = vec4(values[0][0].xz, values[0][1].xz), b = vec4(values[0][0].yw, values[0][1].yw);
            turn(a, b, at);
            values[0] = mat2x4(a.x, b.x, a.y, b.y, a.z, b.z, a.w, b.w);
        }
        [[unroll]] for (uint i = 0; i < unit_vectors; ++i)
            result[locate(p.result, row, head + i * units + unit)] = pack8(values[i]);
    }
}
