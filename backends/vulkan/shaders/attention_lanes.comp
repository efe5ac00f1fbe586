#version 450
// Fused attention without matrix units. A thread keeps `down` queries and their results in registers, and all threads
// read the same key from shared memory at once. A wide head is dealt out among `slices` neighbouring threads.
// It computes in f32 in both lower tiers: a score summed in f16 is too coarse to raise e to.
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"
#include "attention.glsl"

layout(constant_id = 2) const uint quads = 10; // Runs of four channels in one thread.
layout(constant_id = 3) const uint slices = 1;
layout(constant_id = 4) const uint down = 2;
layout(constant_id = 5) const uint tile_keys = 32;

layout(binding = 0) readonly buffer Q { uvec2 q[]; };
layout(binding = 1) readonly buffer K { uvec2 k[]; };
layout(binding = 2) readonly buffer V { uvec2 v[]; };
layout(binding = 5) writeonly buffer Result { uvec2 result[]; };

const uint row_quads = quads * slices;
const uint tile_queries = threads / slices * down;
const uint run = 4; // Keys for each update of the softmax.

shared vec4 keys[tile_keys * row_quads];
shared vec4 values[tile_keys * row_quads];

void main() {
    const uint sample_index = p.first_sample + gl_WorkGroupID.z;
    const uint head = gl_WorkGroupID.y * p.head_vectors;
    const uint key_head = gl_WorkGroupID.y / p.group * p.head_vectors;
    const uint slice = gl_LocalInvocationIndex % slices;
    const uint tile_query = p.first_query + gl_WorkGroupID.x * tile_queries;
    const uint first_query = tile_query + gl_LocalInvocationIndex / slices * down;
    const uint key_count = visible_keys(tile_query + tile_queries);

    vec4 query[down * quads], sums[down * quads];
    float peak[down], total[down];
    [[unroll]] for (uint i = 0; i < down; ++i) {
        const uint row = 2 * locate(p.q, sample_index * p.queries + min(first_query + i, p.end_query - 1), head);
        [[unroll]] for (uint d = 0; d < quads; ++d) {
            query[i * quads + d] = sums[i * quads + d] = vec4(0);
            if (d * slices + slice < 2 * p.head_vectors)
                query[i * quads + d] = unpack4(q[row + d * slices + slice]) * (p.scale * log2_e);
        }
        peak[i] = masked;
        total[i] = 0;
    }

    [[dont_unroll]] for (uint first_key = 0; first_key < key_count; first_key += tile_keys) {
        barrier();
        for (uint n = gl_LocalInvocationIndex; n < tile_keys * row_quads; n += threads) {
            const uint key = first_key + n / row_quads;
            uvec4 bits = uvec4(0);
            if (key < key_count && n % row_quads < 2 * p.head_vectors)
                bits = uvec4(k[2 * locate(p.k, sample_index * p.keys + key, key_head) + n % row_quads],
                             v[2 * locate(p.v, sample_index * p.keys + key, key_head) + n % row_quads]);
            keys[n] = unpack4(bits.xy);
            values[n] = unpack4(bits.zw);
        }
        barrier();

        [[dont_unroll]] for (uint key = 0; key < min(tile_keys, key_count - first_key); key += run) {
            vec4 scores[down];
            [[unroll]] for (uint i = 0; i < down; ++i)
                scores[i] = vec4(0);
            [[unroll]] for (uint d = 0; d < quads; ++d) {
                [[unroll]] for (uint j = 0; j < run; ++j) {
                    const vec4 part = keys[(key + j) * row_quads + d * slices + slice];
                    [[unroll]] for (uint i = 0; i < down; ++i)
                        [[unroll]] for (uint c = 0; c < 4; ++c)
                            scores[i][j] = fma(query[i * quads + d][c], part[c], scores[i][j]);
                }
            }
            [[unroll]] for (uint i = 0; i < down; ++i) {
                [[unroll]] for (uint distance = 1; distance < slices; distance *= 2)
                    scores[i] += subgroupShuffleXor(scores[i], distance);
                if (biased)
                    [[unroll]] for (uint j = 0; j < run; ++j)
                        scores[i][j] += log2_e * bias_of(gl_WorkGroupID.y, first_query + i, first_key + key + j);
                const uint end = p.causal != 0 ? min(key_count, first_query + i + 1) : key_count;
                scores[i] = mix(vec4(masked), scores[i], lessThan(first_key + key + uvec4(0, 1, 2, 3), uvec4(end)));
                const float highest = max(max(scores[i].x, scores[i].y), max(scores[i].z, scores[i].w));
                if (highest > peak[i] + 16) { // f32 has room for a peak that lags, so sums are seldom rescaled.
                    const float fade = exp2(peak[i] - highest);
                    peak[i] = highest;
                    total[i] *= fade;
                    [[unroll]] for (uint d = 0; d < quads; ++d)
                        sums[i * quads + d] *= fade;
                }
                scores[i] = exp2(scores[i] - peak[i]);
                total[i] += dot(scores[i], vec4(1));
            }
            [[unroll]] for (uint j = 0; j < run; ++j) {
                [[unroll]] for (uint d = 0; d < quads; ++d) {
                    const vec4 part = values[(key + j) * row_quads + d * slices + slice];
                    [[unroll]] for (uint i = 0; i < down; ++i)
                        sums[i * quads + d] = fma(vec4(scores[i][j]), part, sums[i * quads + d]);
                }
            }
        }
    }

    [[unroll]] for (uint i = 0; i < down; ++i) {
        const uint row = 2 * locate(p.result, sample_index * p.queries + first_query + i, head);
        [[unroll]] for (uint d = 0; d < quads; ++d)
            if (first_query + i < p.end_query && d * slices + slice < 2 * p.head_vectors)
                result[row + d * slices + slice] = pack4(sums[i * quads + d] / total[i]);
    }
}
