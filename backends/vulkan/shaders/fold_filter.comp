#version 450
// From a filter's nine taps to four for each corner of a doubled pixel, in either layout: a tap is a run of vectors.
#include "common.glsl"

layout(local_size_x = light_threads) in;

layout(push_constant) uniform Arguments {
    uint source, result;
    uint tap_vectors; // In all the runs of one tap.
    uint run;
} p;

layout(binding = 0) readonly buffer Source { uvec4 source[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

void main() {
    const uint index = flat_workgroup() * light_threads + gl_LocalInvocationIndex;
    if (index >= p.tap_vectors)
        return;
    uvec4 taps[9];
    [[unroll]] for (uint tap = 0; tap < 9; ++tap)
        taps[tap] = source[p.source + (index / p.run * 9 + tap) * p.run + index % p.run];
    [[unroll]] for (uint folded = 0; folded < 16; ++folded) {
        const uvec2 corner = uvec2(folded / 8, folded / 4 % 2);
        mat2x4 sum = mat2x4(0);
        [[unroll]] for (uint tap = 0; tap < 9; ++tap)
            if (uvec2(greaterThan(uvec2(tap / 3, tap % 3), corner)) == uvec2(folded / 2 % 2, folded % 2))
                sum += unpack8(taps[tap]);
        result[p.result + (index / p.run * 16 + folded) * p.run + index % p.run] = pack8(sum);
    }
}
