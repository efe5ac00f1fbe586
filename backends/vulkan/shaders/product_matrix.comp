#version 450
// The product on cooperative matrices. A weight is [outputs][taps][inputs].
#include "matrix.glsl"
#include "common.glsl"
#include "product_tile.glsl"

layout(constant_id = 5) const uint col_subgroups = 2;
layout(constant_id = 6) const uint buffers = 2;

const uint subgroups = threads / subgroup_size;
const uint down = tile_rows / (subgroups / col_subgroups) / matrix_rows;
const uint across = tile_cols / col_subgroups / matrix_cols;
const uint weight_passes = tile_cols / rows_per_pass;
const uint buffer_vectors = (tile_rows + tile_cols) * padded_vectors;

// After the last product, each subgroup turns its sums into whole vectors through a slab of the same memory.
const uint slab_columns = across * matrix_cols / 8;
const uint slab_stride = 2 * slab_columns + 1;
const uint slab_vectors = matrix_rows * slab_stride;
const uint slab_passes = (matrix_rows * slab_columns + subgroup_size - 1) / subgroup_size;
const uint operand_vectors = buffers * buffer_vectors;
shared uvec4 staged[operand_vectors > subgroups * slab_vectors ? operand_vectors : subgroups * slab_vectors];

uint first_weight, weight_step, last_weight;
uvec4 weight_fetched[weight_passes];
uvec4 residuals[slab_passes];

void fetch() {
    fetch_x();
    // Whatever it reads past the last input meets zeros, and past the last column is not written.
    [[unroll]] for (uint i = 0; i < weight_passes; ++i)
        weight_fetched[i] = weight[min(first_weight + tap * p.inputs + input_vector + i * weight_step, last_weight)];
    advance();
}

void stage(uint base) {
    const uint first = base + own_row * padded_vectors + own_column;
    [[unroll]] for (uint i = 0; i < x_passes; ++i)
        staged[first + i * rows_per_pass * padded_vectors] = x_fetched[i];
    [[unroll]] for (uint i = 0; i < weight_passes; ++i)
        staged[first + (tile_rows + i * rows_per_pass) * padded_vectors] = weight_fetched[i];
}

void fetch_residuals(uint first_row, uint first_col) {
    [[unroll]] for (uint pass = 0; pass < slab_passes; ++pass) {
        const uint n = pass * subgroup_size + gl_SubgroupInvocationID;
        residuals[pass] = residual_of(first_row + n / slab_columns, first_col / 8 + n % slab_columns);
    }
}

void main() {
    start_walk();
    const uint col = own_tile.x * tile_cols + own_row;
    const uint weight_stride = p.weight.stride;
    const uint weight_row = p.gated != 0 ? col / 8 * 4 + col % 4 + col / 4 % 2 * 8 * p.outputs : col;
    first_weight = p.weight.offset + weight_row * weight_stride + own_column;
    weight_step = (rows_per_pass >> p.gated) * weight_stride;
    last_weight = p.weight.offset + (8 * p.outputs << p.gated) * weight_stride - 1;
    const uint first_row = gl_SubgroupID / col_subgroups * down * matrix_rows;
    const uint first_col = gl_SubgroupID % col_subgroups * across * matrix_cols;

    Sums sums[down * across];
    [[unroll]] for (uint i = 0; i < down * across; ++i)
        sums[i] = Sums(0);

    fetch();
    stage(0);
    barrier();
    uint base = 0;
    [[dont_unroll]] for (uint tile = 1; tile <= tiles; ++tile) {
        if (tile < tiles)
            fetch();
        [[unroll]] for (uint column = 0; column < depth_vectors; column += matrix_depth / 8) {
            Left left[down];
            [[unroll]] for (uint i = 0; i < down; ++i)
                coopMatLoad(left[i], staged, base + (first_row + i * matrix_rows) * padded_vectors + column, padded_vectors, by_rows);
            [[unroll]] for (uint j = 0; j < across; ++j) {
                Right right;
                coopMatLoad(right, staged, base + (tile_rows + first_col + j * matrix_cols) * padded_vectors + column, padded_vectors, by_columns);
                [[unroll]] for (uint i = 0; i < down; ++i)
                    sums[i * across + j] = coopMatMulAdd(left[i], right, sums[i * across + j]);
            }
        }
        if (buffers == 1)
            barrier();
        else
            base = buffer_vectors - base;
        if (tile < tiles)
            stage(base);
        barrier();
    }

    const uint slab = gl_SubgroupID * slab_vectors;
    fetch_residuals(first_row, first_col);
    [[unroll]] for (uint i = 0; i < down; ++i) {
        [[unroll]] for (uint j = 0; j < across; ++j)
            coopMatStore(sums[i * across + j], staged, slab + j * matrix_cols / 4, slab_stride, by_rows);
        sync_subgroup();
        uvec4 added[slab_passes];
        [[unroll]] for (uint pass = 0; pass < slab_passes; ++pass)
            added[pass] = residuals[pass];
        if (i + 1 < down)
            fetch_residuals(first_row + (i + 1) * matrix_rows, first_col);
        [[dont_unroll]] for (uint n = gl_SubgroupInvocationID; n < matrix_rows * slab_columns; n += subgroup_size) {
            const uint at = slab + n / slab_columns * slab_stride + n % slab_columns * 2;
            write_sums(first_row + i * matrix_rows + n / slab_columns, first_col / 8 + n % slab_columns,
                       mat2x4(uintBitsToFloat(staged[at]), uintBitsToFloat(staged[at + 1])), added[0]);
            [[unroll]] for (uint pass = 1; pass < slab_passes; ++pass) // An index that varies would leave registers.
                added[pass - 1] = added[pass];
        }
        sync_subgroup();
    }
}
