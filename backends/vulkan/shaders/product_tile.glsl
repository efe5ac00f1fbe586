// What the products of all tiers share. A workgroup computes one tile of the output, over the part of the sum that
// its z names. With a folded filter, z names a corner of the doubled pixels instead, and its four of the 16 taps.
// A linear layer that is not split may be several, one for each z, with their rows and their weights stacked.
// A convolution's input is gathered as the sum goes along, so no im2col matrix exists.
// The next operands wait in registers while those in shared memory are multiplied.

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint threads = 128; // The same again: gl_WorkGroupSize cannot size an array.
layout(constant_id = 2) const uint tile_rows = 64;
layout(constant_id = 3) const uint tile_cols = 64;
layout(constant_id = 4) const uint tile_depth = 32;
layout(constant_id = 6) const bool ragged = true; // Whether a tile can reach past the last input.
layout(constant_id = 7) const uint taps = 1; // A linear layer then keeps no registers for its sources.
layout(constant_id = 8) const uint upsample = 0;
const bool folded = taps == 4;

#include "product_epilogue.glsl"

layout(binding = 0) readonly buffer X { uvec4 x[]; };
layout(binding = 1) readonly buffer Weight { uvec4 weight[]; };
layout(binding = 6) writeonly buffer Partial { vec4 partial[]; };

const uint depth_vectors = tile_depth / 8;
const uint padded_vectors = depth_vectors + 1; // An odd row keeps neighbouring rows in different banks.
const uint rows_per_pass = threads / depth_vectors;
const uint x_passes = tile_rows / rows_per_pass;

// Bits that tell of a convolution's row: which of the filter's three rows and columns meet padding, and whether it
// starts on an odd row or column of a doubled picture. `past_inputs` is set in all, so that one test also finds the inputs' end.
const uint padded_row = 1, padded_column = 8, odd_row = 64, odd_column = 128, past_inputs = 256;

uvec2 own_tile; // Its column and its row.
uint own_row, own_column; // This thread copies one vector of every rows_per_pass-th row.
uint first_x, last_x; // Of a linear layer.
uint x_offsets[x_passes], x_bits[x_passes]; // Of a convolution. The offset is its first tap's, even in the padding.
uvec4 x_fetched[x_passes];

// Workgroups go down a band of rows before they go across, so that those which run together share their weights.
// Else a weight that is larger than the cache would be read from memory again for every row of tiles.
uvec2 find_tile() {
    const uint band = 8;
    const uint top = gl_WorkGroupID.y / band * band;
    const uint height = min(band, gl_NumWorkGroups.y - top);
    const uint index = gl_WorkGroupID.y % band * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    return uvec2(index / height, top + index % height);
}

uint tile_row() {
    return p.first_row + own_tile.y * tile_rows;
}

// The first row of a stacked linear layer.
uint stack_row() {
    return taps == 1 && p.splits == 1 ? gl_WorkGroupID.z * p.end_row : 0;
}

void find_sources() {
    own_tile = find_tile();
    own_row = gl_LocalInvocationIndex / depth_vectors;
    own_column = gl_LocalInvocationIndex % depth_vectors;
    if (taps == 1) {
        first_x = locate(p.x, stack_row() + tile_row() + own_row, 0);
        last_x = locate(p.x, stack_row() + p.end_row - 1, p.inputs - 1);
        return;
    }
    const uvec2 size = upsample != 0 ? uvec2(p.out_height, p.out_width) : uvec2(p.height, p.width);
    [[unroll]] for (uint i = 0; i < x_passes; ++i) {
        const uint row = min(tile_row() + own_row + i * rows_per_pass, p.end_row - 1);
        const uint line = row / p.out_width;
        const ivec2 corner = ivec2(line % p.out_height, row % p.out_width) * p.stride - p.pad;
        const ivec2 source = corner >> upsample;
        x_offsets[i] = locate(p.x, (line / p.out_height * p.height + source.x) * p.width + source.y, 0);
        x_bits[i] = past_inputs | (corner.x & upsample) * odd_row | (corner.y & upsample) * odd_column;
        [[unroll]] for (uint n = 0; n < 3; ++n)
            x_bits[i] |= (corner.x + n >= size.x ? padded_row << n : 0) | (corner.y + n >= size.y ? padded_column << n : 0);
    }
}

// Rows past the last read what they like, and are not written.
void fetch_x(uint tap, uint input_vector) {
    const bool is_past = ragged && input_vector >= p.inputs;
    const uvec2 step = folded ? uvec2(tap / 8 + tap / 2 % 2, tap / 4 % 2 + tap % 2) : uvec2(tap / 3, tap % 3);
    const uint absent = padded_row << step.x | padded_column << step.y | (is_past ? past_inputs : 0);
    [[unroll]] for (uint i = 0; i < x_passes; ++i) {
        x_fetched[i] = uvec4(0);
        if (taps == 1 && !is_past) {
            x_fetched[i] = x[min(first_x + input_vector + i * rows_per_pass * p.x.stride, last_x)];
        } else if (taps > 1 && (x_bits[i] & absent) == 0) {
            const uvec2 moved = step + (uvec2(x_bits[i] / odd_row, x_bits[i] / odd_column) & upsample) >> upsample;
            x_fetched[i] = x[x_offsets[i] + ((moved.x * p.width + moved.y) * p.x.stride + input_vector)];
        }
    }
}

// In these two, row and column, in vectors, are within the tile.
uvec4 residual_of(uint row, uint column) {
    return p.splits > 1 ? uvec4(0) : fetch_residual(tile_row() + row, own_tile.x * (tile_cols / 8) + column);
}

void write_sums(uint row, uint column, mat2x4 sums, uvec4 biases, uvec4 added) {
    row += tile_row();
    column += own_tile.x * (tile_cols / 8);
    if (row >= p.end_row || column >= p.outputs << p.gated)
        return;
    if (folded)
        row = 2 * (row + (row / p.width + gl_WorkGroupID.z / 2) * p.width) + gl_WorkGroupID.z % 2;
    if (p.splits > 1) {
        partial[partial_index(gl_WorkGroupID.z, row, column)] = sums[0];
        partial[partial_index(gl_WorkGroupID.z, row, column) + 1] = sums[1];
    } else {
        finish(stack_row() + row, column, sums, biases, added);
    }
}
