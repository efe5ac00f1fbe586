#version 450
// Fused attention on cooperative matrices. A head too wide for one subgroup's registers is cut into slices, whose subgroups
// add up their partial scores through shared memory.
#extension GL_KHR_shader_subgroup_vote : require
#include "matrix.glsl"
#include "common.glsl"
#include "attention.glsl"

layout(constant_id = 2) const uint slice_width = 48;
layout(constant_id = 3) const uint slices = 1;
layout(constant_id = 4) const uint down = 2;
layout(constant_id = 5) const uint tile_keys = 64;
layout(constant_id = 7) const bool sums_are_operands = false; // See matrix_layout.comp.
layout(constant_id = 8) const uint steps = 2; // In which a tile of keys is taken: 1 or 2.
layout(constant_id = 9) const bool at_once = false; // One tile holds all keys.
layout(constant_id = 10) const bool has_spare_vector = false; // A head is shorter than its only slice.

layout(binding = 0) readonly buffer Q { uvec4 q[]; };
layout(binding = 1) readonly buffer K { uvec4 k[]; };
layout(binding = 2) readonly buffer V { uvec4 v[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };

const uint subgroups = threads / subgroup_size;
const uint tile_queries = subgroups / slices * down * matrix_rows;
const uint step_keys = tile_keys / steps;
const uint depths = slice_width / matrix_depth;
const uint across = step_keys / matrix_cols;
const uint result_across = slice_width / matrix_cols;
const uint key_depths = step_keys / matrix_depth;
const uint slice_vectors = slice_width / 8, vectors = slices * slice_vectors, stride = vectors + 1;
const uint depth_vectors = matrix_depth / 8;
const uint query_passes = (matrix_rows * depth_vectors + subgroup_size - 1) / subgroup_size;
const uint passes = (tile_keys * vectors + threads - 1) / threads;
const uint score_stride = matrix_cols / 4 + 1;
const uint weight_stride = sums_are_operands ? 0 : step_keys / 8 + 1;
const uint scratch_vectors = matrix_rows * (weight_stride > score_stride ? weight_stride : score_stride);
const uint first_values = tile_keys * stride, buffer_vectors = 2 * first_values;
const uint slab_vectors = matrix_rows * (slice_vectors + 1);
const uint first_scratch = steps * buffer_vectors > subgroups * slab_vectors ? steps * buffer_vectors : subgroups * slab_vectors;
const uint second_set = down * across;

// Keys and values, or at last results; then each subgroup's scratch.
shared uvec4 staged[first_scratch + subgroups * scratch_vectors];

uint own_scratch, sample_index, head_index, key_head, key_count;
uint first_query, first_column; // Of the subgroup.
uvec4 keys_fetched[passes], values_fetched[passes];
Left query[down * depths];

#include "attention_softmax.glsl"

// These repeat the last key, which then gets no weight, and a head's last vector, which meets zeros or is not written.
uint place_of(Rows rows, uint key, uint column) {
    return locate(rows, sample_index * p.keys + min(key, max(key_count, 1) - 1), key_head + min(column, p.head_vectors - 1));
}

void fetch_keys(uint first_key) {
    [[unroll]] for (uint i = 0, n = gl_LocalInvocationIndex; i < passes; ++i, n += threads)
        keys_fetched[i] = k[place_of(p.k, first_key + n / vectors, n % vectors)];
}

void fetch_values(uint first_key) {
    [[unroll]] for (uint i = 0, n = gl_LocalInvocationIndex; i < passes; ++i, n += threads)
        values_fetched[i] = v[place_of(p.v, first_key + n / vectors, n % vectors)];
}

void stage(uint first, const bool are_keys) {
    [[unroll]] for (uint i = 0, n = gl_LocalInvocationIndex; i < passes; ++i, n += threads)
        if (((i + 1) * threads <= tile_keys * vectors || n < tile_keys * vectors) && (are_keys || !has_spare_vector || n % vectors + 1 < vectors))
            staged[first + (are_keys ? 0 : first_values) + n + n / vectors] = are_keys ? keys_fetched[i] : values_fetched[i];
}

void stage_keys(uint base) {
    stage(base, true);
}

void stage_values(uint base) {
    stage(base, false);
}

// They pass through the scratch, one matrix at a time.
void load_queries() {
    uvec4 fetched[down * depths * query_passes];
    [[unroll]] for (uint m = 0; m < down * depths * query_passes; ++m) {
        const uint n = m % query_passes * subgroup_size + gl_SubgroupInvocationID;
        const uint row = min(first_query + m / query_passes / depths * matrix_rows + n / depth_vectors, p.end_query - 1);
        const uint column = first_column + m / query_passes % depths * depth_vectors + n % depth_vectors;
        fetched[m] = column < p.head_vectors ? q[locate(p.q, sample_index * p.queries + row, head_index * p.head_vectors + column)] : uvec4(0);
    }
    [[unroll]] for (uint m = 0; m < down * depths; ++m) {
        [[unroll]] for (uint pass = 0, n = gl_SubgroupInvocationID; pass < query_passes; ++pass, n += subgroup_size)
            if (n < matrix_rows * depth_vectors)
                staged[own_scratch + n] = fetched[m * query_passes + pass];
        sync_subgroup();
        coopMatLoad(query[m], staged, own_scratch, depth_vectors, by_rows);
        sync_subgroup();
    }
}

void sum_scores(const uint set, uint base, const uint step) {
    [[unroll]] for (uint n = 0; n < down * across; ++n)
        scores[set + n] = biased || first_column > 0 ? Sums(0) : minus_peak[n / across];
    [[unroll]] for (uint d = 0; d < depths; ++d) {
        [[unroll]] for (uint j = 0; j < across; ++j) {
            Right key;
            coopMatLoad(key, staged, base + (step * step_keys + j * matrix_cols) * stride + first_column + d * depth_vectors, stride, by_columns);
            [[unroll]] for (uint i = 0; i < down; ++i)
                scores[set + i * across + j] = coopMatMulAdd(query[i * depths + d], key, scores[set + i * across + j]);
        }
    }
}

void add_values(const uint set, uint base, const uint step) {
    Left weights[down * key_depths];
    [[unroll]] for (uint i = 0; i < down; ++i) {
        if (sums_are_operands)
            break;
        [[unroll]] for (uint j = 0; j < across; ++j)
            coopMatStore(HalfSums(weigh(set, i * across + j)), staged, own_scratch + j * matrix_cols / 8, weight_stride, by_rows);
        sync_subgroup();
        [[unroll]] for (uint d = 0; d < key_depths; ++d)
            coopMatLoad(weights[i * key_depths + d], staged, own_scratch + d * depth_vectors, weight_stride, by_rows);
        sync_subgroup();
    }
    [[unroll]] for (uint d = 0; d < key_depths; ++d) {
        [[unroll]] for (uint i = 0; i < down; ++i)
            if (sums_are_operands)
                weights[i * key_depths + d] = as_left(weigh(set, i * across + d));
        [[unroll]] for (uint i = 0; i < down; ++i)
            if (totals_by_product)
                total[i] = coopMatMulAdd(weights[i * key_depths + d], Right(1), total[i]);
        const uint first = base + first_values + (step * step_keys + d * matrix_depth) * stride + first_column;
        [[unroll]] for (uint j = 0; j < result_across; ++j) {
            Right value;
            coopMatLoad(value, staged, first + j * matrix_cols / 8, stride, by_rows);
            [[unroll]] for (uint i = 0; i < down; ++i)
                sums[i * result_across + j] = coopMatMulAdd(weights[i * key_depths + d], value, sums[i * result_across + j]);
        }
    }
}

void attend_at_once() {
    stage_keys(0);
    stage_values(0);
    barrier();
    sum_scores(0, 0, 0);
    settle(0, 0, true);
    add_values(0, 0, 0);
}

// Every slice adds the parts in the same order, and so takes the same branches. The first matrix is in the scratch already.
void add_up_slices() {
    [[unroll]] for (uint j = 0; j < across; ++j) {
        if (j > 0) {
            coopMatStore(scores[j], staged, own_scratch, score_stride, by_rows);
            barrier();
        }
        scores[j] = Sums(0);
        [[unroll]] for (uint slice = 0; slice < slices; ++slice) {
            Sums part;
            coopMatLoad(part, staged, first_scratch + (gl_SubgroupID / slices * slices + slice) * scratch_vectors, score_stride, by_rows);
            scores[j] += part;
        }
        barrier();
    }
}

void attend_by_tiles() {
    [[dont_unroll]] for (uint first_key = 0; first_key < key_count; first_key += tile_keys) {
        stage_keys(0);
        barrier();
        fetch_keys(first_key + tile_keys);
        sum_scores(0, 0, 0);
        if (slices > 1)
            coopMatStore(scores[0], staged, own_scratch, score_stride, by_rows);
        stage_values(0);
        barrier();
        fetch_values(first_key + tile_keys);
        if (slices > 1)
            add_up_slices();
        settle(0, first_key, first_key == 0);
        add_values(0, 0, 0);
    }
}

// The next step's scores are summed while this one's become weights, so that matrix units and exponentials work together.
// Keys therefore lie a step ahead of values, and the next tile of both goes into a second buffer.
void attend_by_steps() {
    stage_keys(buffer_vectors);
    fetch_keys(step_keys);
    stage_values(0);
    barrier();
    sum_scores(0, buffer_vectors, 0);
    settle(0, 0, true);
    stage_keys(0);
    [[dont_unroll]] for (uint first_key = 0, base = 0; first_key < key_count; first_key += tile_keys) {
        barrier();
        [[unroll]] for (uint step = 0; step < steps; ++step) {
            if (step == 0) {
                fetch_keys(first_key + tile_keys + step_keys);
                fetch_values(first_key + tile_keys);
            }
            sum_scores((step + 1) % 2 * second_set, base, step);
            add_values(step * second_set, base, step);
            settle((step + 1) % 2 * second_set, first_key + (step + 1) * step_keys, false);
        }
        base = buffer_vectors - base;
        stage_keys(base);
        stage_values(base);
    }
}

void write_results() {
    const uint slab = gl_SubgroupID * slab_vectors;
    barrier();
    [[unroll]] for (uint i = 0; i < down; ++i) {
        const Sums inverse = Sums(1) / totals_of(i);
        // A loop over the sums that held anything more would stay rolled, and keep them out of registers throughout.
        [[unroll]] for (uint j = 0; j < result_across; ++j)
            coopMatStore(HalfSums(sums[i * result_across + j] * inverse), staged, slab + j * matrix_cols / 8, slice_vectors + 1, by_rows);
        sync_subgroup();
        [[dont_unroll]] for (uint n = gl_SubgroupInvocationID; n < matrix_rows * slice_vectors; n += subgroup_size) {
            const uint row = first_query + i * matrix_rows + n / slice_vectors;
            const uint column = first_column + n % slice_vectors;
            if (row < p.end_query && column < p.head_vectors)
                result[locate(p.result, sample_index * p.queries + row, head_index * p.head_vectors + column)] = staged[slab + n + n / slice_vectors];
        }
        sync_subgroup();
    }
}

void main() {
    const uint tile_query = p.first_query + gl_WorkGroupID.x * tile_queries;
    first_query = tile_query + gl_SubgroupID / slices * down * matrix_rows;
    first_column = gl_SubgroupID % slices * slice_vectors;
    head_index = gl_WorkGroupID.y;
    own_scratch = first_scratch + gl_SubgroupID * scratch_vectors;
    sample_index = p.first_sample + gl_WorkGroupID.z;
    key_head = head_index / p.group * p.head_vectors;
    key_count = visible_keys(tile_query + tile_queries);
    fetch_keys(0);
    fetch_values(0);
    load_queries();
    start_softmax();
    if (has_spare_vector)
        for (uint key = gl_LocalInvocationIndex; key < steps * tile_keys; key += threads)
            staged[key / tile_keys * buffer_vectors + first_values + key % tile_keys * stride + vectors - 1] = pack4(vec4(1)).xxxx;
    if (at_once)
        attend_at_once();
    else if (steps == 1)
        attend_by_tiles();
    else
        attend_by_steps();
    write_results();
}
