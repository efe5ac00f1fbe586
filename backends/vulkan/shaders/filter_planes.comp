#version 450
// From a filter's nine taps to 16 sums of them: four for each corner of a doubled pixel, or one for each of Winograd's
// planes. It serves any layout: a tap is a run of vectors.
#include "common.glsl"

layout(local_size_x = light_threads) in;

layout(constant_id = 0) const bool folded = false;

layout(push_constant) uniform Arguments {
    uint source, result;
    uint tap_vectors;
} p;

layout(binding = 0) readonly buffer Source { uvec4 source[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

// Along one axis, how much of each tap goes into each sum.
const vec3 folded_shares[4] = {vec3(1, 0, 0), vec3(0, 1, 1), vec3(1, 1, 0), vec3(0, 0, 1)};
const vec3 winograd_shares[4] = {vec3(1, 0, 0), vec3(0.5, 0.5, 0.5), vec3(0.5, -0.5, 0.5), vec3(0, 0, 1)};

float share_of(uint plane, uint tap) {
    if (folded)
        return folded_shares[plane / 8 * 2 + plane / 2 % 2][tap / 3] * folded_shares[plane / 4 % 2 * 2 + plane % 2][tap % 3];
    return winograd_shares[plane / 4][tap / 3] * winograd_shares[plane % 4][tap % 3];
}

void main() {
    const uint index = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    if (index >= p.tap_vectors)
        return;
    uvec4 taps[9];
    [[unroll]] for (uint tap = 0; tap < 9; ++tap)
        taps[tap] = source[p.source + tap * p.tap_vectors + index];
    [[unroll]] for (uint plane = 0; plane < 16; ++plane) {
        mat2x4 sum = mat2x4(0);
        [[unroll]] for (uint tap = 0; tap < 9; ++tap)
            if (share_of(plane, tap) != 0)
                sum += share_of(plane, tap) * unpack8(taps[tap]);
        result[p.result + plane * p.tap_vectors + index] = pack8(sum);
    }
}
