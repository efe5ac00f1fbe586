#version 450
// A workgroup patches a tile of 64 by 64. Its threads form a square, and each has every 16th row and column, so that
// neighbours write adjacent values.
#include "common.glsl"
#include "floats.glsl"

const uint lanes = 16;

layout(local_size_x = lanes, local_size_y = lanes) in;

layout(constant_id = 0) const uint product = 0;
const uint whole = 0, low_rank = 1, hadamard = 2, kronecker = 3;

layout(push_constant) uniform Arguments {
    FloatMatrix a, b, c, d;
    uint base, result;
    uint first_row, end_row, cols;
    uint rows_above; // Of a Kronecker product, above the base.
    float scale;
} p;

layout(binding = 0) readonly buffer Base { float base[]; };
layout(binding = 1) readonly buffer A { uint a[]; };
layout(binding = 2) readonly buffer B { uint b[]; };
layout(binding = 3) readonly buffer C { uint c[]; };
layout(binding = 4) readonly buffer D { uint d[]; };
layout(binding = 5) writeonly buffer Result { float result[]; };

shared vec4 lefts[lanes][lanes + 1]; // By depth, padded so that writes spread over the banks.
shared vec4 rights[lanes][lanes];

#define READ_OR_ZERO(name, row, col) (row < p.name.rows && col < p.name.cols ? READ_FLOAT(name, p.name, row, col) : 0)

// This thread's share of a b or of c d, indexed by row and then by column.
mat4 multiply_factors(bool second, uint top, uint left) {
    const uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    mat4 sums = mat4(0);
    for (uint depth = 0; depth < (second ? p.c.cols : p.a.cols); depth += lanes) {
        const uint across = depth + x, down = depth + y;
        vec4 of_rows, of_cols;
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            const uint row = top + i * lanes, col = left + i * lanes;
            of_rows[i] = second ? READ_OR_ZERO(c, row, across) : READ_OR_ZERO(a, row, across);
            of_cols[i] = second ? READ_OR_ZERO(d, down, col) : READ_OR_ZERO(b, down, col);
        }
        barrier();
        lefts[x][y] = of_rows;
        rights[y][x] = of_cols;
        barrier();
        [[unroll]] for (uint k = 0; k < lanes; ++k)
            sums += outerProduct(rights[k][x], lefts[k][y]);
    }
    return sums;
}

void main() {
    const uint top = p.first_row + gl_WorkGroupID.y * 4 * lanes + gl_LocalInvocationID.y;
    const uint left = gl_WorkGroupID.x * 4 * lanes + gl_LocalInvocationID.x;
    mat4 changes = mat4(0);
    if (product == low_rank || product == hadamard)
        changes = multiply_factors(false, top, left);
    if (product == hadamard)
        changes = matrixCompMult(changes, multiply_factors(true, top, left));
    [[unroll]] for (uint i = 0; i < 16; ++i) {
        const uint row = top + i / 4 * lanes, col = left + i % 4 * lanes;
        if (row >= p.end_row || col >= p.cols)
            continue;
        float change = changes[i / 4][i % 4];
        if (product == whole)
            change = READ_FLOAT(a, p.a, row, col);
        const uint lower = p.rows_above + row;
        if (product == kronecker)
            change = READ_FLOAT(a, p.a, lower / p.b.rows, col / p.b.cols) * READ_FLOAT(b, p.b, lower % p.b.rows, col % p.b.cols);
        const uint at = 4 * (row * p.cols + col);
        result[(p.result + at) / 4] = base[(p.base + at) / 4] + p.scale * change;
    }
}
