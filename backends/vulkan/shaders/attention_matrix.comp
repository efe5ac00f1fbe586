#version 450
// Fused attention on cooperative matrices, which do not tell which row an element belongs to.
//
// So each row's peak is itself kept as a matrix, from whose negative the scores are summed. They become weights element by
// element, in registers. The peak may lag: only when a score passes it by more than f16 has room for does anything go through
// shared memory to be read by rows. A head whose results exceed the registers is cut among several workgroups.
#extension GL_KHR_shader_subgroup_vote : require
#include "matrix.glsl"
#include "common.glsl"
#include "attention.glsl"

layout(constant_id = 2) const uint head_width = 48;
layout(constant_id = 3) const uint result_width = 48;
layout(constant_id = 4) const uint down = 2;
layout(constant_id = 5) const uint tile_keys = 64;
layout(constant_id = 7) const bool sums_are_operands = false; // See matrix_layout.comp.

layout(binding = 0) readonly buffer Q { uvec4 q[]; };
layout(binding = 1) readonly buffer K { uvec4 k[]; };
layout(binding = 2) readonly buffer V { uvec4 v[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

const float headroom = 8; // Weights stay under 2 to this power.

const uint subgroups = threads / subgroup_size;
const uint tile_queries = subgroups * down * matrix_rows;
const uint depths = head_width / matrix_depth;
const uint key_depths = tile_keys / matrix_depth;
const uint across = tile_keys / matrix_cols;
const uint result_across = result_width / matrix_cols;
const uint key_vectors = head_width / 8;
const uint value_vectors = result_width / 8;
const uint depth_vectors = matrix_depth / 8;
const uint query_passes = (matrix_rows * depth_vectors + subgroup_size - 1) / subgroup_size;
const uint key_passes = (tile_keys * key_vectors + threads - 1) / threads;
const uint value_passes = (tile_keys * value_vectors + threads - 1) / threads;
const uint score_stride = matrix_cols / 4 + 1;
const uint weight_stride = tile_keys / 8 + 1;
const uint scratch_vectors = matrix_rows * ((tile_keys > result_width ? tile_keys : result_width) / 8 + 3); // Holds a matrix of sums too.

shared uvec4 keys[tile_keys * (key_vectors + 1)];
shared uvec4 values[tile_keys * (value_vectors + 1)];
shared uvec4 scratch[subgroups * scratch_vectors];
shared uvec4 places[16 * 4]; // A matrix whose elements are 16 times their row plus their column.

uint own_scratch, sample_index, key_head, first_value, key_count;
uvec4 keys_fetched[key_passes], values_fetched[value_passes];

// It repeats the last key, which then gets no weight, and a head's last vector, which meets zeros or is not written.
void fetch(uint first_key) {
    const uint first = sample_index * p.keys, last_key = max(key_count, 1) - 1, last_vector = p.head_vectors - 1;
    [[unroll]] for (uint i = 0; i < key_passes; ++i) {
        const uint n = i * threads + gl_LocalInvocationIndex;
        keys_fetched[i] = k[locate(p.k, first + min(first_key + n / key_vectors, last_key), key_head + min(n % key_vectors, last_vector))];
    }
    [[unroll]] for (uint i = 0; i < value_passes; ++i) {
        const uint n = i * threads + gl_LocalInvocationIndex;
        values_fetched[i] = v[locate(p.v, first + min(first_key + n / value_vectors, last_key), key_head + min(first_value + n % value_vectors, last_vector))];
    }
}

void stage() {
    [[unroll]] for (uint i = 0, n = gl_LocalInvocationIndex; i < key_passes; ++i, n += threads)
        if ((i + 1) * threads <= tile_keys * key_vectors || n < tile_keys * key_vectors)
            keys[n + n / key_vectors] = keys_fetched[i];
    [[unroll]] for (uint i = 0, n = gl_LocalInvocationIndex; i < value_passes; ++i, n += threads)
        if ((i + 1) * threads <= tile_keys * value_vectors || n < tile_keys * value_vectors)
            values[n + n / value_vectors] = values_fetched[i];
}

// The matrix whose rows repeat the highest, or the sum, of the given one's.
Sums reduce_rows(Sums matrix, bool to_sum) {
    coopMatStore(matrix, scratch, own_scratch, score_stride, by_rows);
    sync_subgroup();
    for (uint row = gl_SubgroupInvocationID; row < matrix_rows; row += subgroup_size) {
        const uint first = own_scratch + row * score_stride;
        vec4 parts = uintBitsToFloat(scratch[first]);
        [[unroll]] for (uint quad = 1; quad < matrix_cols / 4; ++quad)
            parts = to_sum ? parts + uintBitsToFloat(scratch[first + quad]) : max(parts, uintBitsToFloat(scratch[first + quad]));
        const float whole = to_sum ? dot(parts, vec4(1)) : max(max(parts.x, parts.y), max(parts.z, parts.w));
        [[unroll]] for (uint quad = 0; quad < matrix_cols / 4; ++quad)
            scratch[first + quad] = uvec4(floatBitsToUint(whole));
    }
    sync_subgroup();
    coopMatLoad(matrix, scratch, own_scratch, score_stride, by_rows);
    sync_subgroup();
    return matrix;
}

void main() {
    const uint cuts = (p.head_vectors + value_vectors - 1) / value_vectors;
    const uint tile_query = p.first_query + gl_WorkGroupID.x * tile_queries;
    const uint own_row = gl_SubgroupID * down * matrix_rows;
    const uint head_index = gl_WorkGroupID.y / cuts;
    const uint head = head_index * p.head_vectors;
    const float scale = biased ? log2_e : p.scale * log2_e; // What scores still lack when they become weights.
    own_scratch = gl_SubgroupID * scratch_vectors;
    sample_index = p.first_sample + gl_WorkGroupID.z;
    key_head = head_index / p.group * p.head_vectors;
    first_value = gl_WorkGroupID.y % cuts * value_vectors;
    key_count = visible_keys(tile_query + tile_queries);
    fetch(0);

    // Queries pass through the scratch, one matrix at a time.
    uvec4 queries_fetched[down * depths * query_passes];
    [[unroll]] for (uint m = 0; m < down * depths * query_passes; ++m) {
        const uint n = m % query_passes * subgroup_size + gl_SubgroupInvocationID;
        const uint row = min(tile_query + own_row + m / query_passes / depths * matrix_rows + n / depth_vectors, p.end_query - 1);
        const uint column = m / query_passes % depths * depth_vectors + n % depth_vectors;
        queries_fetched[m] = column < p.head_vectors ? q[locate(p.q, sample_index * p.queries + row, head + column)] : uvec4(0);
    }
    for (uint n = gl_LocalInvocationIndex; n < 16 * 4; n += threads)
        places[n] = floatBitsToUint(vec4(0, 1, 2, 3) + float(4 * n));
    Left query[down * depths];
    [[unroll]] for (uint m = 0; m < down * depths; ++m) {
        [[unroll]] for (uint pass = 0; pass < query_passes; ++pass)
            if (pass * subgroup_size + gl_SubgroupInvocationID < matrix_rows * depth_vectors)
                scratch[own_scratch + pass * subgroup_size + gl_SubgroupInvocationID] = queries_fetched[m * query_passes + pass];
        sync_subgroup();
        coopMatLoad(query[m], scratch, own_scratch, depth_vectors, by_rows);
        sync_subgroup();
    }
    Sums sums[down * result_across], minus_peak[down], total[down];
    [[unroll]] for (uint i = 0; i < down; ++i) {
        [[unroll]] for (uint j = 0; j < result_across; ++j)
            sums[i * result_across + j] = Sums(0);
        minus_peak[i] = Sums(biased ? -masked : 0);
        total[i] = Sums(0);
    }

    [[dont_unroll]] for (uint first_key = 0; first_key < key_count; first_key += tile_keys) {
        barrier();
        stage();
        barrier();
        // The branch makes a driver load early. Many scores leave no registers for that.
        if (down * across > 5 || first_key + tile_keys < key_count)
            fetch(first_key + tile_keys);

        Sums scores[down * across];
        [[unroll]] for (uint n = 0; n < down * across; ++n)
            scores[n] = biased ? Sums(0) : minus_peak[n / across];
        [[unroll]] for (uint d = 0; d < depths; ++d) {
            [[unroll]] for (uint j = 0; j < across; ++j) {
                Right key;
                coopMatLoad(key, keys, j * matrix_cols * (key_vectors + 1) + d * matrix_depth / 8, key_vectors + 1, by_columns);
                [[unroll]] for (uint i = 0; i < down; ++i)
                    scores[i * across + j] = coopMatMulAdd(query[i * depths + d], key, scores[i * across + j]);
            }
        }

        if (biased) {
            Sums place;
            coopMatLoad(place, places, 0, 4, by_rows);
            [[unroll]] for (uint n = 0; n < down * across; ++n) {
                const uint top = tile_query + own_row + n / across * matrix_rows;
                const uint left = first_key + n % across * matrix_cols;
                Sums biases = place;
                [[unroll]] for (uint e = 0; e < place.length(); ++e)
                    biases[e] = bias_of(head_index, top + uint(place[e]) / 16, left + uint(place[e]) % 16);
                scores[n] = scores[n] * p.scale + biases;
            }
        }

        if (p.causal != 0 || first_key + tile_keys > key_count) {
            Sums place;
            coopMatLoad(place, places, 0, 4, by_rows);
            [[unroll]] for (uint i = 0; i < down; ++i) {
                Sums left = place; // How many keys are visible from this element's on.
                [[unroll]] for (uint e = 0; e < place.length(); ++e) {
                    const uint own_query = tile_query + own_row + i * matrix_rows + uint(place[e]) / 16;
                    left[e] = float(int((p.causal != 0 ? min(key_count, own_query + 1) : key_count) - first_key - uint(place[e]) % 16));
                }
                [[unroll]] for (uint j = 0; j < across; ++j) {
                    Sums visible = scores[i * across + j];
                    [[unroll]] for (uint e = 0; e < place.length(); ++e)
                        visible[e] = left[e] > float(j * matrix_cols) ? visible[e] : masked;
                    scores[i * across + j] = visible;
                }
            }
        }

        float highest;
        [[unroll]] for (uint n = 0; n < down * across; ++n) {
            const Sums score = scores[n];
            float high = score[0];
            [[unroll]] for (uint e = 1; e < score.length(); ++e)
                high = max(high, score[e]);
            highest = n > 0 ? max(highest, high) : high;
        }
        // Biased scores still count from zero: a peak that a mask had set would swallow their digits.
        if (biased || subgroupAny(highest * scale > headroom) || first_key == 0) {
            [[unroll]] for (uint i = 0; i < down; ++i) {
                Sums high = scores[i * across];
                [[unroll]] for (uint j = 1; j < across; ++j) {
                    const Sums score = scores[i * across + j];
                    [[unroll]] for (uint e = 0; e < high.length(); ++e)
                        high[e] = max(high[e], score[e]);
                }
                Sums rise = reduce_rows(high, false);
                Sums fade = biased ? -minus_peak[i] : Sums(0); // The peak so far, as the scores count.
                [[unroll]] for (uint e = 0; e < fade.length(); ++e) {
                    const float raised = max(rise[e], fade[e]);
                    rise[e] = biased || first_key > 0 ? raised : rise[e];
                    fade[e] = exp2(scale * (fade[e] - raised));
                }
                total[i] *= fade;
                [[unroll]] for (uint j = 0; j < result_across; ++j)
                    sums[i * result_across + j] *= fade;
                [[unroll]] for (uint j = 0; j < across; ++j)
                    scores[i * across + j] -= rise;
                minus_peak[i] = (biased ? Sums(0) : minus_peak[i]) - rise;
            }
        }

        [[unroll]] for (uint n = 0; n < down * across; ++n) {
            Sums weight = scores[n] * scale;
            [[unroll]] for (uint e = 0; e < weight.length(); ++e)
                weight[e] = exp2(weight[e]);
            total[n / across] += weight;
            scores[n] = weight;
        }
        Left weights[down * key_depths];
        [[unroll]] for (uint i = 0; i < down; ++i) {
            if (sums_are_operands) {
                [[unroll]] for (uint d = 0; d < key_depths; ++d)
                    weights[i * key_depths + d] = as_left(scores[i * across + d]);
                continue;
            }
            [[unroll]] for (uint j = 0; j < across; ++j)
                coopMatStore(HalfSums(scores[i * across + j]), scratch, own_scratch + j * matrix_cols / 8, weight_stride, by_rows);
            sync_subgroup();
            [[unroll]] for (uint d = 0; d < key_depths; ++d)
                coopMatLoad(weights[i * key_depths + d], scratch, own_scratch + d * depth_vectors, weight_stride, by_rows);
            sync_subgroup();
        }

        [[unroll]] for (uint d = 0; d < key_depths; ++d) {
            [[unroll]] for (uint j = 0; j < result_across; ++j) {
                Right value;
                coopMatLoad(value, values, d * matrix_depth * (value_vectors + 1) + j * matrix_cols / 8, value_vectors + 1, by_rows);
                [[unroll]] for (uint i = 0; i < down; ++i)
                    sums[i * result_across + j] = coopMatMulAdd(weights[i * key_depths + d], value, sums[i * result_across + j]);
            }
        }
    }

    [[unroll]] for (uint i = 0; i < down; ++i) {
        const Sums inverse = Sums(1) / reduce_rows(total[i], true);
        // A loop over the sums that held anything more would stay rolled, and keep them out of registers throughout.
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
