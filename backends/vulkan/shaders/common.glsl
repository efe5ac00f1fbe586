// Activations are f16 or bf16, moved as vectors of eight in a uvec4, so no 16-bit storage feature is needed.
#extension GL_EXT_control_flow_attributes : require

layout(constant_id = 12) const bool wide = false; // Activations and weights are bf16.

// A matrix, counted in vectors. A binding may cover only a window of its rows: the offset then wraps below zero, and
// rows are numbered as in the whole. An absent matrix has the stride 0.
struct Rows {
    uint offset;
    uint stride;
};

uint locate(Rows rows, uint row, uint column) {
    return rows.offset + row * rows.stride + column;
}

vec2 unpack2(uint bits) {
    return wide ? uintBitsToFloat(uvec2(bits << 16, bits & 0xffff0000u)) : unpackHalf2x16(bits);
}

vec4 unpack4(uvec2 bits) {
    return vec4(unpack2(bits.x), unpack2(bits.y));
}

mat2x4 unpack8(uvec4 bits) {
    return mat2x4(unpack4(bits.xy), unpack4(bits.zw));
}

// Rounds to the nearest even. packHalf2x16 alone may round towards zero, which would darken every layer and hide overflow.
uvec2 pack4(vec4 values) {
#ifdef CONVERSIONS_ROUND
    return uvec2(packFloat2x16(f16vec2(values.xy)), packFloat2x16(f16vec2(values.zw)));
#else
    const uvec4 bits = floatBitsToUint(values);
    const uvec4 magnitude = bits & 0x7fffffffu;
    if (wide) {
        const uvec4 rounded = mix((bits + 0x7fffu + ((bits >> 16) & 1u)) >> 16, uvec4(0x7fc0u), greaterThan(magnitude, uvec4(0x7f800000u)));
        return rounded.xz | rounded.yw << 16;
    }
    uvec4 rounded = (bits + 0xfffu + ((bits >> 13) & 1u)) & ~0x1fffu;
    rounded = mix(rounded, bits | 0x7f800000u, greaterThanEqual(magnitude, uvec4(0x477ff000u)));
    rounded = mix(rounded, rounded & 0xff800000u, lessThan(magnitude - 0x477ff000u, uvec4(0x7f800000u - 0x477ff000u)));
    const vec4 exact = uintBitsToFloat(rounded);
    return uvec2(packHalf2x16(exact.xy), packHalf2x16(exact.zw));
#endif
}

uvec4 pack8(mat2x4 values) {
    return uvec4(pack4(values[0]), pack4(values[1]));
}

const float log2_e = 1.44269504;

// x * sigmoid(x * (a + b x^2 + c x^4)); see backends/api/curve.h.
struct Curve {
    float a, b, c;
};

float times_sigmoid(float x, Curve curve) {
    const float square = min(x * x, 50);
    const vec3 terms = -log2_e * vec3(curve.a, curve.b, curve.c);
    return x / (1 + exp2(x * (terms.x + square * (terms.y + square * terms.z))));
}

vec4 activate(vec4 x, Curve curve) {
    if (curve.a == 0)
        return x;
    if (curve.a < 0)
        return max(x, -curve.a * x);
    return vec4(times_sigmoid(x.x, curve), times_sigmoid(x.y, curve), times_sigmoid(x.z, curve), times_sigmoid(x.w, curve));
}

mat2x4 activate(mat2x4 x, Curve curve) {
    return mat2x4(activate(x[0], curve), activate(x[1], curve));
}

const uint light_threads = 256;

// Of a dispatch that was folded into two axes, since one holds only 65,535 workgroups.
uint flat_workgroup() {
    return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}
