#version 450
// The product on cooperative matrices. A weight is [outputs][taps][inputs].
#include "matrix.glsl"
#include "common.glsl"
#include "product_tile.glsl"

layout(constant_id = 5) const uint col_subgroups = 2;

const uint subgroups = threads / subgroup_size;
const uint down = tile_rows / (subgroups / col_subgroups) / matrix_rows;
const uint across = tile_cols / col_subgroups / matrix_cols;
const uint steps = tile_depth / matrix_depth;
const uint weight_passes = tile_cols / rows_per_pass;
const uint operand_vectors = (tile_rows + tile_cols) * padded_vectors;

// After the last product, each subgroup turns its sums into whole vectors through a slab of the same memory. There a
// lane keeps to one column, and the subgroup takes as many whole rows in a turn as it can.
const uint slab_columns = across * matrix_cols / 8;
const uint slab_stride = 2 * slab_columns + 2;
const uint slab_vectors = matrix_rows * slab_stride;
const uint turn_rows = subgroup_size / slab_columns < matrix_rows ? subgroup_size / slab_columns : matrix_rows;
const uint turns = (matrix_rows + turn_rows - 1) / turn_rows;
shared uvec4 staged[operand_vectors > subgroups * slab_vectors ? operand_vectors : subgroups * slab_vectors];

uint subgroup_row, subgroup_col; // Of its first sum, within the tile.
uint slab_row, slab_column; // Of the lane's first turn.
uint first_weight, weight_step, last_weight;
uvec4 weight_fetched[weight_passes];
Left left[down];
Right right[across];
Sums sums[down * across];

void fetch() {
    // Whatever it reads past the last input meets zeros, and past the last column is not written.
    [[unroll]] for (uint i = 0; i < weight_passes; ++i)
        weight_fetched[i] = weight[min(first_weight + tap * p.inputs + input_vector + i * weight_step, last_weight)];
    fetch_x();
}

void stage() {
    const uint first = own_row * padded_vectors + own_column;
    [[unroll]] for (uint i = 0; i < x_passes; ++i)
        staged[first + i * rows_per_pass * padded_vectors] = x_fetched[i];
    [[unroll]] for (uint i = 0; i < weight_passes; ++i)
        staged[first + (tile_rows + i * rows_per_pass) * padded_vectors] = weight_fetched[i];
}

void load_step(uint step) {
    const uint column = step * matrix_depth / 8;
    [[unroll]] for (uint i = 0; i < down; ++i)
        coopMatLoad(left[i], staged, (subgroup_row + i * matrix_rows) * padded_vectors + column, padded_vectors, by_rows);
    [[unroll]] for (uint j = 0; j < across; ++j)
        coopMatLoad(right[j], staged, (tile_rows + subgroup_col + j * matrix_cols) * padded_vectors + column, padded_vectors, by_columns);
}

void multiply(const uint first, const uint end) {
    [[unroll]] for (uint n = first * across; n < end * across; ++n)
        sums[n] = coopMatMulAdd(left[n / across], right[n % across], sums[n]);
}

// The matrix units are kept busy across both barriers: half of a tile's last step runs while the next tile is staged,
// and half while that one's first loads are under way. A branch would keep a driver from mixing them, so the first tile
// starts with zeros and the last is fetched twice.
void sum_tile() {
    const uint half_way = (down + 1) / 2;
    [[unroll]] for (uint n = 0; n < down * across; ++n) {
        sums[n] = Sums(0);
        left[n / across] = Left(0);
        right[n % across] = Right(0);
    }
    fetch();
    advance(tiles > 1);
    stage();
    barrier();
    [[dont_unroll]] for (uint tile = 1; tile <= tiles; ++tile) {
        multiply(half_way, down);
        load_step(0);
        fetch();
        [[unroll]] for (uint step = 1; step < steps; ++step) {
            multiply(0, down);
            load_step(step);
        }
        advance(tile + 1 < tiles);
        barrier();
        stage();
        multiply(0, half_way);
        barrier();
    }
    multiply(half_way, down);
}

void fill_slab(uint i) {
    [[unroll]] for (uint j = 0; j < across; ++j)
        coopMatStore(sums[i * across + j], staged, gl_SubgroupID * slab_vectors + j * matrix_cols / 4, slab_stride, by_rows);
}

mat2x4 from_slab(uint turn) {
    const uint at = gl_SubgroupID * slab_vectors + min(turn * turn_rows + slab_row, matrix_rows - 1) * slab_stride + 2 * slab_column;
    return mat2x4(uintBitsToFloat(staged[at]), uintBitsToFloat(staged[at + 1]));
}

bool has_row(uint turn) {
    return (turn_rows * slab_columns == subgroup_size || slab_row < turn_rows) &&
           ((turn + 1) * turn_rows <= matrix_rows || turn * turn_rows + slab_row < matrix_rows);
}

// What finish() does for a tile without an edge, with nothing but a bias and either a smooth gate or a residual.
void end_plainly(const bool gated) {
    const uint top = tile_row() + subgroup_row + slab_row;
    const uint column = (own_tile.x * tile_cols + subgroup_col) / 8 + slab_column;
    const uint first_result = locate(p.result, stack_row() + top, 0);
    const mat2x4 biases = unpack8(fetch_bias(column));
    uvec4 added[down * turns];
    [[unroll]] for (uint n = 0; n < down * turns; ++n)
        added[n] = uvec4(0);
    if (!gated && p.residual.stride != 0)
        [[unroll]] for (uint n = 0; n < down * turns; ++n)
            if (has_row(n % turns))
                added[n] = residual[locate(p.residual, top + n / turns * matrix_rows + n % turns * turn_rows, column)];
    [[unroll]] for (uint i = 0; i < down; ++i) {
        fill_slab(i);
        sync_subgroup();
        [[unroll]] for (uint turn = 0; turn < turns; ++turn) {
            const mat2x4 values = from_slab(turn) + biases;
            const uint line = first_result + (i * matrix_rows + turn * turn_rows) * p.result.stride;
            if (has_row(turn) && gated)
                half_result[2 * line + column] = pack4(values[0] * times_sigmoid(values[1], p.curve));
            else if (has_row(turn))
                result[line + column] = pack8(values + unpack8(added[i * turns + turn]));
        }
        sync_subgroup();
    }
}

// It runs once, and waits mostly for its own instructions, so it is a loop.
void end_in_full() {
    const uint column = subgroup_col / 8 + slab_column;
    const uvec4 biases = bias_of(column);
    uint top = subgroup_row + slab_row;
    uvec4 added = residual_of(top, column);
    [[dont_unroll]] for (uint i = 0; i < down; ++i, top += matrix_rows) {
        [[unroll]] for (uint known = 0; known < down; ++known) // An index that varies would leave registers.
            if (known == i)
                fill_slab(known);
        sync_subgroup();
        [[dont_unroll]] for (uint turn = 0; turn < turns; ++turn) {
            const uvec4 next = residual_of(top + (turn + 1 < turns ? (turn + 1) * turn_rows : matrix_rows), column);
            if (has_row(turn))
                write_sums(top + turn * turn_rows, column, from_slab(turn), biases, added);
            added = next;
        }
        sync_subgroup();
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
    subgroup_row = gl_SubgroupID / col_subgroups * down * matrix_rows;
    subgroup_col = gl_SubgroupID % col_subgroups * across * matrix_cols;
    sum_tile();

    slab_row = gl_SubgroupInvocationID / slab_columns;
    slab_column = gl_SubgroupInvocationID % slab_columns;
    const bool plain = !folded && p.splits == 1 && p.sample_bias.stride == 0 && p.factors.stride == 0 &&
                       tile_row() + tile_rows <= p.end_row && (own_tile.x + 1) * tile_cols <= 8 * p.outputs << p.gated;
    if (plain && p.gated == 0 && p.curve.a == 0)
        end_plainly(false);
    else if (taps == 1 && plain && p.gated != 0 && p.curve.a > 0 && p.residual.stride == 0)
        end_plainly(true);
    else
        end_in_full();
}
