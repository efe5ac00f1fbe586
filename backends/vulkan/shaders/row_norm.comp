#version 450
// A team of threads, no larger than a subgroup, takes a row, and reads a long one twice: the second time from the cache.
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"

layout(local_size_x = light_threads) in;

layout(constant_id = 0) const bool modulated = false; // There are factors or an addend.
layout(constant_id = 1) const bool short_rows = false; // One batch holds a row, so all is asked for at once.

layout(push_constant) uniform Arguments {
    Rows x, weight, bias, factors, addend, result;
    uint first_row, end_row, vectors, team;
    uint centred;
    uint addend_step; // 0 if one row serves all.
    float epsilon;
} p;

layout(binding = 0) readonly buffer X { uvec4 x[]; };
layout(binding = 1) readonly buffer Weight { uvec4 weight[]; };
layout(binding = 2) readonly buffer Bias { uvec4 bias[]; };
layout(binding = 3) readonly buffer Factors { uvec4 factors[]; };
layout(binding = 4) readonly buffer Addend { uvec4 addend[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

const uint batch = 5; // Loads under way at once.

uint row;
uvec4 fetched[batch], weights[batch], biases[batch], gains[batch], added[batch];

void fetch(uint first, const bool with_terms) {
    const uvec4 ones = pack4(vec4(1)).xxxx;
    [[unroll]] for (uint i = 0; i < batch; ++i) {
        const uint column = min(first + i * p.team, p.vectors - 1);
        fetched[i] = x[locate(p.x, row, column)];
        if (!with_terms)
            continue;
        weights[i] = p.weight.stride != 0 ? weight[p.weight.offset + column] : ones;
        biases[i] = p.bias.stride != 0 ? bias[p.bias.offset + column] : uvec4(0);
        gains[i] = modulated && p.factors.stride != 0 ? factors[p.factors.offset + column] : ones;
        added[i] = modulated && p.addend.stride != 0 ? addend[locate(p.addend, row * p.addend_step, column)] : uvec4(0);
    }
}

void main() {
    const uint thread = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    const uint wanted_row = p.first_row + (thread >> findLSB(p.team));
    const uint own = thread & p.team - 1, batches = short_rows ? 1 : (p.vectors + batch * p.team - 1) / (batch * p.team);
    row = min(wanted_row, p.end_row - 1);
    const float pivot = p.centred != 0 ? unpack2(x[locate(p.x, row, 0)].x).x : 0;
    vec2 total = vec2(0);
    for (uint n = 0, first = own; n < batches; ++n, first += batch * p.team) {
        fetch(first, short_rows);
        [[unroll]] for (uint i = 0; i < batch; ++i) {
            const mat2x4 offset = unpack8(fetched[i]) - pivot;
            if (first + i * p.team < p.vectors)
                total += vec2(dot(offset[0] + offset[1], vec4(1)), dot(offset[0], offset[0]) + dot(offset[1], offset[1]));
        }
    }
    for (uint distance = 1; distance < p.team; distance *= 2)
        total += subgroupShuffleXor(total, distance);
    if (wanted_row != row)
        return;

    total /= float(8 * p.vectors);
    const float mean = p.centred != 0 ? total.x : 0;
    // Rounding can take a variance below 0. A comparison with 0 is compiled into max(), which drops NaNs.
    const float scale = inversesqrt(abs(total.y - mean * mean) + p.epsilon);
    for (uint n = 0, first = own; n < batches; ++n, first += batch * p.team) {
        if (!short_rows)
            fetch(first, true);
        [[unroll]] for (uint i = 0; i < batch; ++i) {
            mat2x4 values = matrixCompMult((unpack8(fetched[i]) - pivot - mean) * scale, unpack8(weights[i])) + unpack8(biases[i]);
            if (modulated)
                values = matrixCompMult(values, unpack8(gains[i])) + unpack8(added[i]);
            if (first + i * p.team < p.vectors)
                result[locate(p.result, row, first + i * p.team)] = pack8(values);
        }
    }
}
