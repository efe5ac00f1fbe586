#pragma once

#include "backends/gpu/kernels/arguments.h"

// Eight activations at a time. The vendor's shim comes before this file.

namespace tintype::gpu {

struct Values {
    float at[vector_width];

    TINTYPE_DEVICE Values& operator+=(const Values& other) {
#pragma unroll
        for (int i = 0; i < vector_width; ++i)
            at[i] += other.at[i];
        return *this;
    }

    TINTYPE_DEVICE Values& operator*=(const Values& other) {
#pragma unroll
        for (int i = 0; i < vector_width; ++i)
            at[i] *= other.at[i];
        return *this;
    }
};

TINTYPE_DEVICE Values unpack(const Vector& vector) {
    Values values;
#pragma unroll
    for (int i = 0; i < vector_width / 2; ++i)
        unpack_pair(vector.pairs[i], values.at[2 * i], values.at[2 * i + 1]);
    return values;
}

TINTYPE_DEVICE Vector pack(const Values& values) {
    Vector vector;
#pragma unroll
    for (int i = 0; i < vector_width / 2; ++i)
        vector.pairs[i] = pack_pair(values.at[2 * i], values.at[2 * i + 1]);
    return vector;
}

/// The column is counted in vectors.
TINTYPE_DEVICE Vector* locate(const Rows& rows, int row, int column) {
    return global_pointer<Vector>(rows.address) + (std::int64_t{row} * rows.stride + column);
}

TINTYPE_DEVICE Values load(const Rows& rows, int row, int column) {
    return unpack(load_vector(locate(rows, row, column)));
}

TINTYPE_DEVICE void store(const Rows& rows, int row, int column, const Values& values) {
    store_vector(locate(rows, row, column), pack(values));
}

/// Eight f32, aligned to 16 bytes.
TINTYPE_DEVICE Values load(const float* from) {
    const float4 low = reinterpret_cast<const float4*>(from)[0];
    const float4 high = reinterpret_cast<const float4*>(from)[1];
    return {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
}

TINTYPE_DEVICE void store(float* to, const Values& values) {
    reinterpret_cast<float4*>(to)[0] = {values.at[0], values.at[1], values.at[2], values.at[3]};
    reinterpret_cast<float4*>(to)[1] = {values.at[4], values.at[5], values.at[6], values.at[7]};
}

constexpr float log2_e = 1.44269504F;

template <int Count>
TINTYPE_DEVICE void activate(float (&values)[Count], const Curve& curve) {
    if (curve.a == 0)
        return;
    if (curve.a < 0) {
#pragma unroll
        for (float& x : values)
            x = fmaxf(x, -curve.a * x);
        return;
    }
    const Curve scaled{sigmoid_scale * curve.a, sigmoid_scale * curve.b, sigmoid_scale * curve.c};
#pragma unroll
    for (float& x : values) {
        const float square = fminf(x * x, 50); // Beyond this the sigmoid is flat, and the polynomial would turn.
        x *= sigmoid_of_scaled(x * (scaled.a + square * (scaled.b + square * scaled.c)));
    }
}

TINTYPE_DEVICE void activate(Values& values, const Curve& curve) {
    activate(values.at, curve);
}

TINTYPE_DEVICE float warp_sum(float value) {
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value += shuffle_xor(value, distance);
    return value;
}

} // namespace tintype::gpu
