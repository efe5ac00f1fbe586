#version 450
// Fused attention on cooperative matrices, which do not tell which row an element belongs to.
//
// So each row's peak is itself kept as a matrix, and scores become weights element by element, in registers. The peak
// may lag: only when a score passes it by more than f16 has room for, or keys must be masked, do the scores go through
// shared memory to be read by rows. A head whose results exceed the registers is cut among several workgroups.
#extension GL_KHR_shader_subgroup_vote : require
#include "matrix.glsl"
#include "common.glsl"
#include "attention.glsl"

layout(constant_id = 2) const uint head_width = 48;
layout(constant_id = 3) const uint result_width = 48;
layout(constant_id = 4) const uint down = 2;
layout(constant_id = 5) const uint tile_keys = 64;

layout(binding = 0) readonly buffer Q { uvec4 q[]; };
layout(binding = 1) readonly buffer K { uvec4 k[]; };
layout(binding = 2) readonly buffer V { uvec4 v[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

const float headroom = 8; // Weights stay under 2 to this power.

const uint subgroups = threads / subgroup_size;
const uint tile_queries = subgroups * down * matrix_rows;
const uint depths = head_width / matrix_depth;
const uint across = tile_keys / matrix_cols;
const uint result_across = result_width / matrix_cols;
const uint key_vectors = head_width / 8;
const uint value_vectors = result_width / 8;
const uint key_passes = (tile_keys * key_vectors + threads - 1) / threads;
const uint value_passes = (tile_keys * value_vectors + threads - 1) / threads;
const uint score_stride = tile_keys / 4 + 1;
const uint weight_stride = tile_keys / 8 + 1;
const uint scratch_vectors = matrix_rows * (score_stride > value_vectors ? score_stride : value_vectors + 1);

shared uvec4 keys[tile_keys * (key_vectors + 1)];
shared uvec4 values[tile_keys * (value_vectors + 1)];
shared uvec4 scratch[subgroups * scratch_vectors];
shared float row_peaks[tile_queries];

uint own_scratch, sample_index, head, first_value, key_count;
uvec4 keys_fetched[key_passes], values_fetched[value_passes];

void fetch(uint first_key) {
    [[unroll]] for (uint i = 0; i < key_passes; ++i) {
        const uint n = i * threads + gl_LocalInvocationIndex;
        keys_fetched[i] = uvec4(0);
        if (first_key + n / key_vectors < key_count && n % key_vectors < p.head_vectors)
            keys_fetched[i] = k[locate(p.k, sample_index * p.keys + first_key + n / key_vectors, head + n % key_vectors)];
    }
    [[unroll]] for (uint i = 0; i < value_passes; ++i) {
        const uint n = i * threads + gl_LocalInvocationIndex;
        const uint column = first_value + n % value_vectors;
        values_fetched[i] = uvec4(0);
        if (first_key + n / value_vectors < key_count && column < p.head_vectors)
            values_fetched[i] = v[locate(p.v, sample_index * p.keys + first_key + n / value_vectors, head + column)];
    }
}

void stage() {
    [[unroll]] for (uint i = 0; i < key_passes; ++i)
        if (i * threads + gl_LocalInvocationIndex < tile_keys * key_vectors)
            keys[i * threads + gl_LocalInvocationIndex + (i * threads + gl_LocalInvocationIndex) / key_vectors] = keys_fetched[i];
    [[unroll]] for (uint i = 0; i < value_passes; ++i)
        if (i * threads + gl_LocalInvocationIndex < tile_keys * value_vectors)
            values[i * threads + gl_LocalInvocationIndex + (i * threads + gl_LocalInvocationIndex) / value_vectors] = values_fetched[i];
}

// The matrix whose rows repeat the values that lanes hold, in turns of one row each.
const uint turns = (matrix_rows + subgroup_size - 1) / subgroup_size;
Sums spread(float by_row[turns]) {
    sync_subgroup();
    [[unroll]] for (uint turn = 0; turn < turns; ++turn) {
        const uint row = turn * subgroup_size + gl_SubgroupInvocationID;
        if (row < matrix_rows)
            [[unroll]] for (uint quad = 0; quad < matrix_cols / 4; ++quad)
                scratch[own_scratch + row * score_stride + quad] = uvec4(floatBitsToUint(by_row[turn]));
    }
    sync_subgroup();
    Sums matrix;
    coopMatLoad(matrix, scratch, own_scratch, score_stride, by_rows);
    return matrix;
}

// Masks a row of scores in the scratch from `end` on, and returns the highest that is left.
float mask_row(uint row, int end) {
    vec4 highest = vec4(masked);
    for (uint quad = 0; quad < tile_keys / 4; ++quad) {
        const uint at = own_scratch + row * score_stride + quad;
        const vec4 scores = mix(vec4(masked), uintBitsToFloat(scratch[at]), lessThan(4 * int(quad) + ivec4(0, 1, 2, 3), ivec4(end)));
        scratch[at] = floatBitsToUint(scores);
        highest = max(highest, scores);
    }
    return max(max(highest.x, highest.y), max(highest.z, highest.w));
}

void main() {
    const uint cuts = (p.head_vectors + value_vectors - 1) / value_vectors;
    const uint tile_query = p.first_query + gl_WorkGroupID.x * tile_queries;
    const uint own_row = gl_SubgroupID * down * matrix_rows;
    const float scale = p.scale * log2_e;
    own_scratch = gl_SubgroupID * scratch_vectors;
    sample_index = p.first_sample + gl_WorkGroupID.z;
    head = gl_WorkGroupID.y / cuts * p.head_vectors;
    first_value = gl_WorkGroupID.y % cuts * value_vectors;
    key_count = visible_keys(tile_query + tile_queries);
    fetch(0);

    // Queries pass through the scratch, one matrix's depth at a time.
    Left query[down * depths];
    Sums sums[down * result_across], peak[down], total[down];
    [[unroll]] for (uint i = 0; i < down; ++i) {
        [[unroll]] for (uint d = 0; d < depths; ++d) {
            const uint vectors = matrix_depth / 8;
            for (uint n = gl_SubgroupInvocationID; n < matrix_rows * vectors; n += subgroup_size) {
                const uint row = min(tile_query + own_row + i * matrix_rows + n / vectors, p.end_query - 1);
                const uint column = d * vectors + n % vectors;
                scratch[own_scratch + n] = column < p.head_vectors ? q[locate(p.q, sample_index * p.queries + row, head + column)] : uvec4(0);
            }
            sync_subgroup();
            coopMatLoad(query[i * depths + d], scratch, own_scratch, vectors, by_rows);
            sync_subgroup();
        }
        [[unroll]] for (uint j = 0; j < result_across; ++j)
            sums[i * result_across + j] = Sums(0);
        peak[i] = total[i] = Sums(0);
    }

    [[dont_unroll]] for (uint first_key = 0; first_key < key_count; first_key += tile_keys) {
        barrier();
        stage();
        barrier();
        fetch(first_key + tile_keys);

        Sums scores[down * across];
        [[unroll]] for (uint j = 0; j < across; ++j) {
            [[unroll]] for (uint d = 0; d < depths; ++d) {
                Right key;
                coopMatLoad(key, keys, j * matrix_cols * (key_vectors + 1) + d * matrix_depth / 8, key_vectors + 1, by_columns);
                [[unroll]] for (uint i = 0; i < down; ++i)
                    scores[i * across + j] = coopMatMulAdd(query[i * depths + d], key, d == 0 ? Sums(0) : scores[i * across + j]);
            }
        }

        Left weights[down * tile_keys / matrix_depth];
        [[unroll]] for (uint i = 0; i < down; ++i) {
            bool by_row = first_key == 0 || p.causal != 0 || first_key + tile_keys > key_count;
            [[unroll]] for (uint e = 0; e < peak[i].length(); ++e) {
                float highest = scores[i * across][e];
                [[unroll]] for (uint j = 1; j < across; ++j)
                    highest = max(highest, scores[i * across + j][e]);
                by_row = fma(highest, scale, -peak[i][e]) > headroom || by_row;
            }
            if (subgroupAny(by_row)) {
                [[unroll]] for (uint j = 0; j < across; ++j)
                    coopMatStore(scores[i * across + j], scratch, own_scratch + j * matrix_cols / 4, score_stride, by_rows);
                sync_subgroup();
                float peaks[turns];
                [[unroll]] for (uint turn = 0; turn < turns; ++turn) {
                    const uint row = turn * subgroup_size + gl_SubgroupInvocationID;
                    const uint place = own_row + i * matrix_rows + row;
                    if (row < matrix_rows) {
                        const uint end = p.causal != 0 ? min(key_count, tile_query + place + 1) : key_count;
                        const float highest = scale * mask_row(row, int(end - first_key));
                        row_peaks[place] = peaks[turn] = first_key == 0 ? highest : max(row_peaks[place], highest);
                    }
                }
                sync_subgroup();
                [[unroll]] for (uint j = 0; j < across; ++j)
                    coopMatLoad(scores[i * across + j], scratch, own_scratch + j * matrix_cols / 4, score_stride, by_rows);
                const Sums raised = spread(peaks);
                sync_subgroup();
                Sums fade = peak[i] - raised;
                [[unroll]] for (uint e = 0; e < fade.length(); ++e)
                    fade[e] = exp2(min(fade[e], 0));
                total[i] *= fade;
                [[unroll]] for (uint j = 0; j < result_across; ++j)
                    sums[i * result_across + j] *= fade;
                peak[i] = raised;
            }

            // Sums cannot be used as operands, except by way of memory.
            [[unroll]] for (uint j = 0; j < across; ++j) {
                Sums weight = scores[i * across + j] * scale - peak[i];
                [[unroll]] for (uint e = 0; e < peak[i].length(); ++e)
                    weight[e] = exp2(weight[e]);
                total[i] += weight;
                coopMatStore(HalfSums(weight), scratch, own_scratch + j * matrix_cols / 8, weight_stride, by_rows);
            }
            sync_subgroup();
            [[unroll]] for (uint d = 0; d < tile_keys / matrix_depth; ++d)
                coopMatLoad(weights[d * down + i], scratch, own_scratch + d * matrix_depth / 8, weight_stride, by_rows);
            sync_subgroup();
        }

        [[unroll]] for (uint d = 0; d < tile_keys / matrix_depth; ++d) {
            [[unroll]] for (uint j = 0; j < result_across; ++j) {
                Right value;
                coopMatLoad(value, values, d * matrix_depth * (value_vectors + 1) + j * matrix_cols / 8, value_vectors + 1, by_rows);
                [[unroll]] for (uint i = 0; i < down; ++i)
                    sums[i * result_across + j] = coopMatMulAdd(weights[d * down + i], value, sums[i * result_across + j]);
            }
        }
    }

    [[unroll]] for (uint i = 0; i < down; ++i) {
        coopMatStore(total[i], scratch, own_scratch, score_stride, by_rows);
        sync_subgroup();
        float inverses[turns];
        [[unroll]] for (uint turn = 0; turn < turns; ++turn) {
            const uint row = min(turn * subgroup_size + gl_SubgroupInvocationID, matrix_rows - 1);
            vec4 parts = vec4(0);
            [[unroll]] for (uint quad = 0; quad < matrix_cols / 4; ++quad)
                parts += uintBitsToFloat(scratch[own_scratch + row * score_stride + quad]);
            inverses[turn] = 1 / dot(parts, vec4(1));
        }
        const Sums inverse = spread(inverses);
        // A loop over the sums that held anything more would stay rolled, and keep them out of registers throughout.
        sync_subgroup();
        [[unroll]] for (uint j = 0; j < result_across; ++j)
            coopMatStore(HalfSums(sums[i * result_across + j] * inverse), scratch, own_scratch + j * matrix_cols / 8, value_vectors + 1, by_rows);
        sync_subgroup();
        [[dont_unroll]] for (uint n = gl_SubgroupInvocationID; n < matrix_rows * value_vectors; n += subgroup_size) {
            const uint row = tile_query + own_row + i * matrix_rows + n / value_vectors;
            const uint column = first_value + n % value_vectors;
            if (row < p.end_query && column < p.head_vectors)
                result[locate(p.result, sample_index * p.queries + row, head + column)] = scratch[own_scratch + n + n / value_vectors];
        }
        sync_subgroup();
    }
}
