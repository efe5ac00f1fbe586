#version 450
// One part of a weight, from [rows][inputs][taps] to one of the layouts in weights.h.
// A workgroup reads a tile in the file's order and writes it in the weight's, so that both go by whole vectors.
#include "common.glsl"
#include "stored.glsl"

const uint threads = 192;
const uint tile_vectors = 576; // 64 rows of 72 values if transposed, else 8 of 576: whole inputs of a filter.

const uint as_table = 0, as_transposed = 1, as_chunks = 2, as_paired_chunks = 3;

layout(local_size_x = threads) in;

layout(push_constant) uniform Arguments {
    uint source, result;
    uint first_row, end_row;
    uint top, part_rows, part_cols;
    uint rows, inputs, taps;
    uint arrangement;
    float factor;
} p;

layout(binding = 5) buffer Result { uvec4 result[]; };

shared uint tile[4 * tile_vectors + 32];

// Of a vector that starts at that row and column of the weight, taps included.
uvec4 read_rounded(uint row, uint col) {
    mat2x4 values = mat2x4(0);
    if (row < p.top || row >= min(p.end_row, p.top + p.part_rows) || col >= p.part_cols)
        return uvec4(0);
    const uint index = (row - p.top) * p.part_cols + col;
    if (dtype >= q8_0 || p.part_cols % 8 == 0) {
        values = read_vector(p.source, index / 8);
    } else {
        [[unroll]] for (uint i = 0; i < 8; ++i)
            values[i / 4][i % 4] = col + i < p.part_cols ? read_stored(p.source, index + i) : 0;
    }
    return pack8(values * p.factor);
}

// Rows are shifted, so that those which are read together spread over the banks.
uint word_of(uint row, uint col, uint width) {
    return row * (width / 2) + (width == 72 ? row / 8 : row) * 4 + col / 2;
}

uint value_at(uint row, uint col, uint width) {
    return tile[word_of(row, col, width)] >> col % 2 * 16 & 0xffffu;
}

void write_transposed(uint top, uint left, uint index) {
    const uint row = top + index % 8 * 8;
    const uint col = left + index / 8;
    if (row >= p.end_row || col >= p.inputs * p.taps)
        return;
    const uint at = p.result + (col % p.taps * p.inputs + col / p.taps) * ((p.rows + 7) / 8) + row / 8;
    uvec4 vector;
    [[unroll]] for (uint i = 0; i < 4; ++i)
        vector[i] = value_at(row - top + 2 * i, col - left, 72) | value_at(row - top + 2 * i + 1, col - left, 72) << 16;
    if (row < p.top) // The part above ends within this vector, and left zeros after its end.
        vector |= result[at];
    result[at] = vector;
}

void write_chunk(uint top, uint left, uint index) {
    const uint own = index % 4, row = index / 4 % 8;
    const uint tap = p.taps == 1 ? 0 : index / 32 % 9, in_tile = p.taps == 1 ? index / 32 : index / (32 * 9);
    const uint chunks = (p.inputs + 31) / 32, chunk = left / (32 * p.taps) + in_tile;
    uvec4 vector;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        const uint col = (32 * in_tile + 2 * (p.arrangement == as_paired_chunks ? 4 * i + own : 4 * own + i)) * p.taps + tap;
        vector[i] = p.taps == 1 ? tile[word_of(row, col, 576)] : value_at(row, col, 576) | value_at(row, col + 9, 576) << 16;
    }
    if (top + row < p.end_row && chunk < chunks)
        result[p.result + ((tap * chunks + chunk) * ((p.rows + 31) / 32 * 32) + top + row) * 4 + own] = vector;
}

void main() {
    const bool transposed = p.arrangement == as_transposed;
    const bool in_order = p.arrangement == as_table;
    const uint width = transposed ? 72 : 576;
    const uint top = p.first_row + gl_WorkGroupID.y * (transposed ? 64 : 8);
    const uint left = gl_WorkGroupID.x * width;
    [[dont_unroll]] for (uint index = gl_LocalInvocationIndex; index < tile_vectors; index += threads) {
        const uint row = transposed ? index / 9 : index / 72;
        const uint col = 8 * index - row * width;
        const uvec4 vector = read_rounded(top + row, left + col);
        if (!in_order) {
            [[unroll]] for (uint i = 0; i < 4; ++i)
                tile[word_of(row, col, width) + i] = vector[i];
        } else if (top + row < p.end_row && left + col < p.inputs) {
            result[p.result + ((top + row) * p.inputs + left + col) / 8] = vector;
        }
    }
    if (in_order)
        return;
    barrier();
    [[dont_unroll]] for (uint index = gl_LocalInvocationIndex; index < tile_vectors; index += threads) {
        if (transposed)
            write_transposed(top, left, index);
        else
            write_chunk(top, left, index);
    }
}
