#version 450
// The product on cooperative matrices. Only x passes through shared memory, whose bandwidth would not suffice for both
// operands: subgroups stand side by side, and each reads its own columns of the weight straight into registers.
// A weight is [taps][inputs / 32][outputs][32], with both padded to 32, so the sum is one row of such chunks.
#include "matrix.glsl"
#include "common.glsl"
#include "product_tile.glsl"

layout(constant_id = 5) const uint col_subgroups = 4;
layout(constant_id = 9) const uint buffers = 2;
layout(constant_id = 10) const uint held_chunks = 2; // How far the weight is read ahead.
layout(constant_id = 11) const bool by_pairs = false; // See matrix_layout.comp.

#define Weights RightOf(narrow_cols)
#define Totals SumsOf(float, narrow_cols)
#define Halves SumsOf(float16_t, narrow_cols)

const uint subgroups = threads / subgroup_size;
const uint down = tile_rows / (subgroups / col_subgroups) / matrix_rows;
const uint across = tile_cols / col_subgroups / narrow_cols;
const uint steps = tile_depth / matrix_depth;
const uint chunk_vectors = 4, chunk_steps = 8 * chunk_vectors / matrix_depth;
const uint held_steps = held_chunks * chunk_steps;
const uint buffer_vectors = tile_rows * padded_vectors;

uint subgroup_row, subgroup_col; // Of its first sum, within the tile.
Totals sums[down * across];

#include "product_matrix_ending.glsl"

uint position, tap_vectors; // Of this thread's next vector of x, along the sum.
uint chunk, last_chunk, chunk_stride, weight_at[across];
Weights weights[held_steps * across];
Left left[down];

void fetch() {
    const uint tap = taps > 1 ? uint((float(position) + 0.5) / float(tap_vectors)) : 0;
    fetch_x(folded ? 4 * gl_WorkGroupID.z + tap : tap, tap < taps ? position - tap * tap_vectors : p.inputs);
    position += depth_vectors;
}

void stage(uint base) {
    [[unroll]] for (uint i = 0; i < x_passes; ++i)
        staged[base + (own_row + i * rows_per_pass) * padded_vectors + own_column] = x_fetched[i];
}

// Past the end of the sum it repeats the last chunk, which then meets zeros or nothing.
void read_chunk(const uint first_step) {
    const uint first = p.weight.offset + min(chunk++, last_chunk) * chunk_stride;
    [[unroll]] for (uint j = 0; j < across; ++j) {
        const uvec4 pairs = by_pairs ? weight[first + weight_at[j]] : uvec4(0);
        [[unroll]] for (uint step = 0; step < chunk_steps; ++step) {
            Weights read;
            if (by_pairs)
                read = as_narrow_right(step == 0 ? pairs.xy : pairs.zw);
            else
                coopMatLoad(read, weight, first + weight_at[j] + step * matrix_depth / 8, chunk_vectors, by_columns);
            weights[(first_step + step) * across + j] = read;
        }
    }
}

void load_left(uint base, const uint step, const uint i) {
    coopMatLoad(left[i], staged, base + (subgroup_row + i * matrix_rows) * padded_vectors + step * matrix_depth / 8, padded_vectors, by_rows);
}

// With two buffers, each matrix of x gives way to the next step's as soon as it has been used, even across the barrier.
// A branch would keep a driver from mixing loads with products, so the last tiles fetch what they like.
void sum_tiles(uint tiles) {
    fetch();
    [[unroll]] for (uint step = 0; step < held_steps; step += chunk_steps)
        read_chunk(step);
    stage_biases();
    stage(0);
    if (buffers == 2)
        fetch();
    barrier();
    start_from_biases();
    if (buffers == 2)
        [[unroll]] for (uint i = 0; i < down; ++i)
            load_left(0, 0, i);

    uint base = 0;
    [[dont_unroll]] for (uint tile = 0; tile < tiles; ++tile) {
        if (buffers == 1)
            fetch();
        [[unroll]] for (uint step = 0; step < steps; ++step) {
            if (buffers == 2 && step == steps - 2) {
                stage(buffer_vectors - base);
                fetch();
            } else if (buffers == 2 && step == steps - 1) {
                barrier();
                base = buffer_vectors - base;
            }
            [[unroll]] for (uint i = 0; i < down; ++i) {
                if (buffers == 1)
                    load_left(0, step, i);
                [[unroll]] for (uint j = 0; j < across; ++j)
                    sums[i * across + j] = coopMatMulAdd(left[i], weights[step % held_steps * across + j], sums[i * across + j]);
                if (buffers == 2)
                    load_left(base, (step + 1) % steps, i);
            }
            if ((step + 1) % chunk_steps == 0)
                read_chunk((step + 1 - chunk_steps) % held_steps);
        }
        if (buffers == 1) {
            barrier();
            stage(0);
            barrier();
        }
    }
}

void main() {
    find_sources();
    subgroup_row = gl_SubgroupID / col_subgroups * down * matrix_rows;
    subgroup_col = gl_SubgroupID % col_subgroups * across * narrow_cols;

    const uint weight_rows = ((8 * p.outputs << p.gated) + 31) / 32 * 32;
    [[unroll]] for (uint j = 0; j < across; ++j)
        weight_at[j] = min(weight_row(subgroup_col + j * narrow_cols), weight_rows - narrow_cols) * chunk_vectors +
                       (by_pairs ? gl_SubgroupInvocationID : 0);
    chunk_stride = weight_rows * chunk_vectors;

    const uint tap_chunks = (p.inputs + chunk_vectors - 1) / chunk_vectors;
    const uint all_tiles = (taps * tap_chunks * chunk_vectors + depth_vectors - 1) / depth_vectors;
    const uint split = p.splits > 1 ? gl_WorkGroupID.z : 0, layer = gl_WorkGroupID.z - split;
    const uint first_tile = all_tiles * split / p.splits;
    tap_vectors = tap_chunks * chunk_vectors;
    position = first_tile * depth_vectors + own_column;
    chunk = layer * taps * tap_chunks + first_tile * (depth_vectors / chunk_vectors);
    last_chunk = (layer + 1) * taps * tap_chunks - 1;
    sum_tiles(all_tiles * (split + 1) / p.splits - first_tile);
    end();
}
