#version 450
// The mean and variance of each channel in each run, as [samples][runs][channels]. Sums are taken about the run's first
// pixel, so a large mean cancels nothing.
#include "common.glsl"
#include "group.glsl"

layout(binding = 0) readonly buffer X { uvec4 x[]; };
layout(binding = 6) writeonly buffer Moments { vec2 moments[]; };

shared vec2 parts[lanes][8 * span];

void main() {
    const Walk walk = group_walk();
    const uint lane = gl_LocalInvocationIndex / span;
    const uint column = min(walk.column, p.vectors - 1);
    const mat2x4 pivot = unpack8(x[locate(p.x, walk.first_row, column)]);
    mat2x4 sums = mat2x4(0), squares = mat2x4(0);
    for (uint row = walk.first_row + lane; row < walk.end_row; row += 4 * lanes) {
        uvec4 fetched[4];
        [[unroll]] for (uint i = 0; i < 4; ++i) // Past the end, the pivot adds nothing.
            fetched[i] = x[locate(p.x, row + i * lanes < walk.end_row ? row + i * lanes : walk.first_row, column)];
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            const mat2x4 offset = unpack8(fetched[i]) - pivot;
            sums += offset;
            squares += matrixCompMult(offset, offset);
        }
    }
    [[unroll]] for (uint c = 0; c < 8; ++c)
        parts[lane][c * span + gl_LocalInvocationIndex % span] = vec2(sums[c / 4][c % 4], squares[c / 4][c % 4]);
    barrier();

    if (lane >= 8 || walk.column >= p.vectors) // From here on, a lane is a channel of the vector.
        return;
    vec2 total = vec2(0);
    [[unroll]] for (uint other = 0; other < lanes; ++other)
        total += parts[other][gl_LocalInvocationIndex];
    total /= float(walk.end_row - walk.first_row);
    moments[((walk.sample_index * run_count() + walk.run) * p.vectors + column) * 8 + lane] =
        vec2(pivot[lane / 4][lane % 4] + total.x, total.y - total.x * total.x);
}
