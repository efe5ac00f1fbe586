#pragma once

#include "backends/gpu/kernels/product_epilogue.cuh"
#include "backends/gpu/kernels/product_operands.cuh"
#include "backends/gpu/kernels/weights.cuh"

// What comes before and after the linear layers of backends/api/winograd.h. Each is the same sum along both axes.

namespace tintype::gpu {

// Along one axis: from three taps to four planes, and from those to two outputs.
struct FromTaps {
    static constexpr int terms = 3;
    static TINTYPE_DEVICE float sum(int plane, const float* g) {
        return plane == 0 ? g[0] : plane == 3 ? g[2] : 0.5F * (g[0] + g[2] + (plane == 1 ? g[1] : -g[1]));
    }
};

struct FromPlanes {
    static constexpr int terms = 4;
    static TINTYPE_DEVICE float sum(int output, const float* m) {
        return output == 0 ? m[0] + m[1] + m[2] : m[1] - m[2] - m[3];
    }
};

/// One of the results, from a square of terms.
template <class Rule>
TINTYPE_DEVICE Values along_both_axes(const Vector* square, int line, int place) {
    Values result;
#pragma unroll
    for (int channel = 0; channel < vector_width; ++channel) {
        float down[Rule::terms], across[Rule::terms];
#pragma unroll
        for (int j = 0; j < Rule::terms; ++j) {
#pragma unroll
            for (int i = 0; i < Rule::terms; ++i)
                down[i] = unpack(square[i * Rule::terms + j]).at[channel];
            across[j] = Rule::sum(line, down);
        }
        result.at[channel] = Rule::sum(place, across);
    }
    return result;
}

/// Into [planes][outputs][inputs].
TINTYPE_DEVICE void winograd_filter(const FilterArguments& p) {
    const FilterTaps taps(p);
    if (taps.output >= p.outputs)
        return;
#pragma unroll
    for (int plane = 0; plane < 16; ++plane)
        store(p.out, plane * p.outputs + taps.output, taps.column,
              along_both_axes<FromTaps>(taps.at, plane / 4, plane % 4));
}

/// A thread's vector of one square.
struct SquarePlace {
    int square; ///< Within the part.
    int column;
    int top, left, sample;

    TINTYPE_DEVICE SquarePlace(const WinogradArguments& w, int channels) {
        const int index = blockIdx.x * light_threads + threadIdx.x;
        const int across = (w.p.width + 1) / 2, down = (w.p.height + 1) / 2;
        square = index / (channels / vector_width);
        column = index % (channels / vector_width);
        const int line = (w.first_square + square) / across;
        left = (w.first_square + square) % across * 2;
        top = line % down * 2;
        sample = line / down;
    }

    /// The row of a pixel so far from the square's first, or no_source outside the picture.
    TINTYPE_DEVICE int row(const ProductArguments& p, int below, int beside) const {
        const int y = top + below, x = left + beside;
        return y >= 0 && y < p.height && x >= 0 && x < p.width ? (sample * p.height + y) * p.width + x : no_source;
    }
};

/// Along one axis, a plane is the sum or the difference of two of the four inputs, which count from -1.
struct FromInputs {
    int first, second;
    float sign;

    explicit TINTYPE_DEVICE FromInputs(int plane)
        : first(plane == 3 ? 0 : plane - 1), second(plane < 2 ? 1 : 2 * (plane - 2)), sign(plane == 1 ? 1 : -1) {}

    TINTYPE_DEVICE Values sum(Values a, const Values& b) const {
#pragma unroll
        for (int i = 0; i < vector_width; ++i)
            a.at[i] = fmaf(sign, b.at[i], a.at[i]);
        return a;
    }
};

// A line at a time: all at once takes over 200 registers.
TINTYPE_DEVICE void winograd_spread(const WinogradArguments& w) {
    const SquarePlace place(w, w.p.inputs);
    if (place.square >= w.squares)
        return;
    const auto input = [&](int below, int beside) {
        const int row = place.row(w.p, below, beside);
        Vector vector = load_vector(locate(w.p.x, row != no_source ? row : 0, place.column));
#pragma unroll
        for (std::uint32_t& pair : vector.pairs) // With a branch about the load, nvcc 12.9 never finishes.
            pair = row != no_source ? pair : 0;
        return unpack(vector);
    };
#pragma unroll 1
    for (int line = 0; line < 4; ++line) {
        const FromInputs down(line);
        Values summed[4];
#pragma unroll
        for (int j = 0; j < 4; ++j)
            summed[j] = down.sum(input(down.first, j - 1), input(down.second, j - 1));
#pragma unroll
        for (int j = 0; j < 4; ++j) {
            const FromInputs across(j);
            store(w.planes, (4 * line + j) * w.squares + place.square, place.column,
                  across.sum(summed[across.first + 1], summed[across.second + 1]));
        }
    }
}

TINTYPE_DEVICE void winograd_gather(const WinogradArguments& w) {
    const ProductArguments& p = w.p;
    const SquarePlace place(w, p.outputs);
    if (place.square >= w.squares)
        return;
    Vector planes[16];
#pragma unroll
    for (int plane = 0; plane < 16; ++plane)
        planes[plane] = load_vector(locate(w.planes, plane * w.squares + place.square, place.column));
    const ColumnTerms terms = column_terms(p, place.column);
#pragma unroll
    for (int pixel = 0; pixel < 4; ++pixel) {
        const int row = place.row(p, pixel / 2, pixel % 2);
        if (row == no_source)
            continue;
        const Values residual = p.residual.address ? load(p.residual, row, place.column) : Values{};
        const Values sums = along_both_axes<FromPlanes>(planes, pixel / 2, pixel % 2);
        store(p.out, row, place.column, finished(p, sums, terms, row, place.column) += residual);
    }
}

} // namespace tintype::gpu
