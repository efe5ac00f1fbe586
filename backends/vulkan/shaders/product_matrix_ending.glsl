// How product_matrix.comp starts its sums and ends them. They become whole vectors on a way through the memory that held x.
// A gated product's matrices alternate between values and their gates, so it needs an even number across.

const bool can_gate = taps == 1 && across % 2 == 0;
const uint gated_pairs = down * across / 2;
const uint tile_vectors = tile_cols / 8;
const uint lots = down > 1 ? 2 : 1;
const uint half_vectors = tile_rows / lots * (tile_vectors + 2);
const uint most_passes = tile_rows / lots / (threads / tile_vectors) + 1;
const uint slab_columns = across * narrow_cols / 8;
const uint slab_stride = 2 * slab_columns + 2;
const uint slab_vectors = matrix_rows * slab_stride;
const uint ending_vectors = half_vectors > subgroups * slab_vectors ? half_vectors : subgroups * slab_vectors;

shared uvec4 staged[buffers * buffer_vectors > ending_vectors ? buffers * buffer_vectors : ending_vectors];
shared uvec4 biases[2 * tile_vectors];

// For one of the tile's columns.
uint weight_row(uint col) {
    col += own_tile.x * tile_cols;
    const uint matrix = col / narrow_cols;
    return p.gated != 0 ? matrix / 2 * narrow_cols + col % narrow_cols + matrix % 2 * 8 * p.outputs : col;
}

void stage_biases() {
    const uint column = gl_LocalInvocationIndex;
    if (column >= tile_vectors)
        return;
    const uint at = 2 * (p.bias.offset + min(weight_row(8 * column) / 8, (p.outputs << p.gated) - 1));
    const mat2x4 values = unpack8(p.bias.stride != 0 && p.splits == 1 ? uvec4(bias[at], bias[at + 1]) : uvec4(0));
    biases[2 * column] = floatBitsToUint(values[0]);
    biases[2 * column + 1] = floatBitsToUint(values[1]);
}

void start_from_biases() {
    [[unroll]] for (uint j = 0; j < across; ++j) {
        coopMatLoad(sums[j], biases, (subgroup_col + j * narrow_cols) / 4, 0, by_rows);
        [[unroll]] for (uint i = 1; i < down; ++i)
            sums[i * across + j] = sums[j];
    }
}

// A loop over the sums that held anything more would stay rolled, and keep them out of registers throughout.
void apply_gates() {
    if (p.curve.a > 0) {
        [[unroll]] for (uint n = 0; n < gated_pairs; ++n) {
            Totals gates = sums[2 * n + 1];
            [[unroll]] for (uint e = 0; e < gates.length(); ++e)
                gates[e] = times_sigmoid(gates[e], p.curve);
            sums[2 * n] *= gates;
        }
    } else {
        const float slope = p.curve.a == 0 ? 1 : -p.curve.a;
        [[unroll]] for (uint n = 0; n < gated_pairs; ++n) {
            Totals gates = sums[2 * n + 1];
            [[unroll]] for (uint e = 0; e < gates.length(); ++e)
                gates[e] = max(gates[e], slope * gates[e]);
            sums[2 * n] *= gates;
        }
    }
}

// Most products have nothing more than a gate or a residual. They go as f16, and the workgroup writes whole lines.
// This takes the matrices from `top` to before `bottom` of every subgroup.
void end_plainly(const bool gated, const uint top, const uint bottom) {
    const uint width = gated ? tile_vectors / 2 : tile_vectors, stride = width | 1;
    const uint own_rows = (bottom - top) * matrix_rows, rows = subgroups / col_subgroups * own_rows;
    const uint pass_rows = threads / width, passes = (rows + pass_rows - 1) / pass_rows;
    const uint first = gl_LocalInvocationIndex / width, own = gl_LocalInvocationIndex % width, column = own_tile.x * width + own;
    uvec4 added[most_passes];
    uint lines[most_passes];
    [[unroll]] for (uint pass = 0; pass < most_passes; ++pass) {
        const uint row = first + pass * pass_rows;
        lines[pass] = tile_row() + top * matrix_rows + row + (subgroups > col_subgroups ? row / own_rows * (down * matrix_rows - own_rows) : 0);
        added[pass] = uvec4(0);
    }
    if (p.residual.stride != 0)
        [[unroll]] for (uint pass = 0; pass < most_passes; ++pass)
            if (pass < passes)
                added[pass] = residual[locate(p.residual, min(lines[pass], p.end_row - 1), min(column, p.outputs - 1))];
    const uint slab = gl_SubgroupID / col_subgroups * own_rows * stride + subgroup_col / (gated ? 16 : 8);
    barrier();
    [[unroll]] for (uint i = 0; i < down; ++i)
        [[unroll]] for (uint j = 0; j < across; ++j)
            if (i >= top && i < bottom && (!gated || j % 2 == 0))
                coopMatStore(Halves(sums[i * across + j]), staged, slab + (i - top) * matrix_rows * stride + j * narrow_cols / (gated ? 16 : 8), stride, by_rows);
    barrier();
    const uint end_row = first < pass_rows && column < p.outputs ? p.end_row : 0;
    [[unroll]] for (uint pass = 0; pass < most_passes; ++pass) {
        const uint row = first + pass * pass_rows;
        if (pass < passes && ((pass + 1) * pass_rows <= rows || row < rows) && lines[pass] < end_row)
            result[locate(p.result, stack_row() + lines[pass], column)] = add_halves(staged[row * stride + own], added[pass]);
    }
}

// The others go as f32, through a slab for each subgroup. There a lane keeps to one column, and the subgroup takes as many whole
// rows in a turn as it can. This runs once, and waits mostly for its own instructions, so it is a loop.
void end_in_full() {
    const uint turn_rows = min(subgroup_size / slab_columns, matrix_rows), turns = (matrix_rows + turn_rows - 1) / turn_rows;
    const uint slab = gl_SubgroupID * slab_vectors;
    const uint slab_row = gl_SubgroupInvocationID / slab_columns, slab_column = gl_SubgroupInvocationID % slab_columns;
    const uint column = subgroup_col / 8 + slab_column;
    uint top = subgroup_row + slab_row;
    uvec4 added = residual_of(top, column);
    barrier();
    [[dont_unroll]] for (uint i = 0; i < down; ++i, top += matrix_rows) {
        [[unroll]] for (uint known = 0; known < down; ++known) // An index that varies would leave registers.
            if (known == i)
                [[unroll]] for (uint j = 0; j < across; ++j)
                    coopMatStore(sums[known * across + j], staged, slab + j * narrow_cols / 4, slab_stride, by_rows);
        sync_subgroup();
        [[dont_unroll]] for (uint turn = 0; turn < turns; ++turn) {
            const uvec4 next = residual_of(top + (turn + 1 < turns ? (turn + 1) * turn_rows : matrix_rows), column);
            const uint row = turn * turn_rows + slab_row, at = slab + row * slab_stride + 2 * slab_column;
            if (slab_row < turn_rows && row < matrix_rows)
                write_sums(top + turn * turn_rows, column, mat2x4(uintBitsToFloat(staged[at]), uintBitsToFloat(staged[at + 1])), uvec4(0), added);
            added = next;
        }
        sync_subgroup();
    }
}

void end() {
    if (can_gate && p.gated != 0) {
        apply_gates();
        end_plainly(true, 0, down);
    } else if (!folded && p.splits == 1 && p.sample_bias.stride == 0 && p.factors.stride == 0 && p.curve.a == 0) {
        end_plainly(false, 0, down / lots);
        if (lots > 1)
            end_plainly(false, down / lots, down);
    } else {
        end_in_full();
    }
}
