#version 450
// The product without matrix units: a thread keeps `down` rows by 8 columns of sums in registers.
// A weight is [taps][inputs][outputs], so one vector holds a thread's columns.
// With PACKED, two f16 products are taken at once, and at most 32 of them are summed before they are added into f32.
#ifdef PACKED
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#include "common.glsl"
#include "product_tile.glsl"

layout(binding = 1) readonly buffer HalfWeight { uvec2 half_weight[]; };

const uint col_threads = tile_cols / 8;
const uint row_threads = threads / col_threads;
const uint down = tile_rows / row_threads;
const uint weight_passes = (tile_depth + row_threads - 1) / row_threads;

#ifdef PACKED
shared uvec4 x_tile[tile_rows * padded_vectors];
shared uvec4 weight_tile[tile_depth * col_threads];
#else
// Widened once, on the way in: cards without f16 arithmetic are slow to convert.
const uint padded_quads = tile_depth / 4 + 1;
shared vec4 x_tile[tile_rows * padded_quads];
shared vec4 weight_tile[tile_depth * 2 * col_threads];
#endif

uint tap, input_vector; // It walks the sum tap by tap.
uvec4 weight_fetched[weight_passes];

void fetch() {
    fetch_x(tap, input_vector + own_column);
    const uint column = min(own_tile.x * col_threads + gl_LocalInvocationIndex % col_threads, (p.outputs << p.gated) - 1);
    [[unroll]] for (uint i = 0; i < weight_passes; ++i) {
        const uint depth = 8 * input_vector + gl_LocalInvocationIndex / col_threads + i * row_threads;
        const uint row = p.weight.offset + (tap * 8 * p.inputs + depth) * (p.outputs << p.gated);
        if (depth >= 8 * min(p.inputs, input_vector + depth_vectors))
            weight_fetched[i] = uvec4(0);
        else if (p.gated != 0)
            weight_fetched[i] = uvec4(half_weight[2 * row + column], half_weight[2 * (row + p.outputs) + column]);
        else
            weight_fetched[i] = weight[row + column];
    }
    input_vector += depth_vectors;
    const bool ends_tap = taps > 1 && input_vector >= p.inputs;
    input_vector = ends_tap ? 0 : input_vector;
    tap += ends_tap ? 1 : 0;
}

uint row, column; // Of this thread's first sums, in the tile.
vec4 sums[2 * down];

#ifdef PACKED
void stage() {
    [[unroll]] for (uint i = 0; i < x_passes; ++i)
        x_tile[(own_row + i * rows_per_pass) * padded_vectors + own_column] = x_fetched[i];
    [[unroll]] for (uint i = 0; i < weight_passes; ++i)
        weight_tile[gl_LocalInvocationIndex + i * threads] = weight_fetched[i];
}

void multiply() {
    f16vec2 recent[4 * down];
    [[unroll]] for (uint i = 0; i < 4 * down; ++i)
        recent[i] = f16vec2(0);
    [[unroll]] for (uint vector = 0; vector < depth_vectors; ++vector) {
        uvec4 left[down];
        [[unroll]] for (uint i = 0; i < down; ++i)
            left[i] = x_tile[(row + i * row_threads) * padded_vectors + vector];
        [[unroll]] for (uint k = 0; k < 8; ++k) {
            const uvec4 right = weight_tile[(8 * vector + k) * col_threads + column];
            [[unroll]] for (uint i = 0; i < down; ++i) {
                const f16vec2 factor = f16vec2(unpackFloat2x16(left[i][k / 2])[k % 2]);
                [[unroll]] for (uint j = 0; j < 4; ++j)
                    recent[4 * i + j] = fma(factor, unpackFloat2x16(right[j]), recent[4 * i + j]);
            }
        }
    }
    [[unroll]] for (uint i = 0; i < 2 * down; ++i)
        sums[i] += vec4(recent[2 * i], recent[2 * i + 1]);
}
#else
void stage() {
    [[unroll]] for (uint part = 0; part < 2; ++part) {
        [[unroll]] for (uint i = 0; i < x_passes; ++i)
            x_tile[(own_row + i * rows_per_pass) * padded_quads + 2 * own_column + part] = unpack8(x_fetched[i])[part];
        [[unroll]] for (uint i = 0; i < weight_passes; ++i)
            if (row_threads <= tile_depth || row < tile_depth)
                weight_tile[(2 * (row + i * row_threads) + part) * col_threads + column] = unpack8(weight_fetched[i])[part];
    }
}

void multiply() {
    [[unroll]] for (uint quad = 0; quad < tile_depth / 4; ++quad) {
        vec4 left[down];
        [[unroll]] for (uint i = 0; i < down; ++i)
            left[i] = x_tile[(row + i * row_threads) * padded_quads + quad];
        [[unroll]] for (uint k = 0; k < 4; ++k) {
            [[unroll]] for (uint part = 0; part < 2; ++part) {
                const vec4 right = weight_tile[(2 * (4 * quad + k) + part) * col_threads + column];
                [[unroll]] for (uint i = 0; i < down; ++i)
                    sums[2 * i + part] = fma(vec4(left[i][k]), right, sums[2 * i + part]);
            }
        }
    }
}
#endif

void main() {
    row = gl_LocalInvocationIndex / col_threads;
    column = gl_LocalInvocationIndex % col_threads;
    [[unroll]] for (uint i = 0; i < 2 * down; ++i)
        sums[i] = vec4(0);

    find_sources();
    // A folded or stacked sum is whole, so there z leads on to its own taps.
    const uint tap_tiles = (p.inputs + depth_vectors - 1) / depth_vectors;
    const uint first = taps * tap_tiles * gl_WorkGroupID.z / p.splits;
    const uint tiles = taps * tap_tiles * (gl_WorkGroupID.z + 1) / p.splits - first;
    tap = first / tap_tiles;
    input_vector = first % tap_tiles * depth_vectors;
    fetch();
    [[dont_unroll]] for (uint tile = 1; tile <= tiles; ++tile) {
        stage();
        barrier();
        if (tile < tiles)
            fetch();
        multiply();
        barrier();
    }

    const uvec4 biases = fetch_bias(own_tile.x * col_threads + column);
    uvec4 added[down];
    [[unroll]] for (uint i = 0; i < down; ++i)
        added[i] = residual_of(row + i * row_threads, column);
    [[unroll]] for (uint i = 0; i < down; ++i)
        write_sums(row + i * row_threads, column, mat2x4(sums[2 * i], sums[2 * i + 1]), biases, added[i]);
}
