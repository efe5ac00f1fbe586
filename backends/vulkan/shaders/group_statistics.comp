#version 450
// Merges the moments of one group's channels and runs. The dispatch is [groups, samples].
#include "common.glsl"
#include "group.glsl"

layout(binding = 6) readonly buffer Moments { vec2 moments[]; };
layout(binding = 5) writeonly buffer Statistics { float statistics[]; };

shared vec2 parts[light_threads];

void main() {
    const uint thread = gl_LocalInvocationIndex;
    const uint channels = 8 * p.vectors;
    const uint size = channels / p.groups;
    const uint first = gl_WorkGroupID.y * run_count() * channels + gl_WorkGroupID.x * size;
    const float pivot = moments[first].x;
    vec2 total = vec2(0);
    for (uint n = thread; n < run_count() * size; n += light_threads) {
        const vec2 part = moments[first + n / size * channels + n % size];
        const float offset = part.x - pivot;
        total += min(p.run_pixels, p.pixels - n / size * p.run_pixels) * vec2(offset, part.y + offset * offset);
    }
    parts[thread] = total;
    [[unroll]] for (uint count = light_threads / 16; count > 0; count /= 16) {
        barrier();
        if (thread < count) {
            [[unroll]] for (uint i = 1; i < 16; ++i)
                total += parts[thread + i * count];
            parts[thread] = total;
        }
    }
    if (thread == 0) {
        total /= float(p.pixels) * size;
        const float variance = total.y - total.x * total.x;
        const uint at = p.statistics + 2 * (gl_WorkGroupID.y * p.groups + gl_WorkGroupID.x);
        statistics[at] = pivot + total.x;
        statistics[at + 1] = abs(variance); // Rounding can take it just below zero, and max() would hide a NaN.
    }
}
