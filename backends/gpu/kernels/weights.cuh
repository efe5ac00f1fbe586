#pragma once

#include "backends/gpu/kernels/stored.cuh"

namespace tintype::gpu {

/// For parts whose rows are no whole vectors. A thread for each of the output's rows and inputs, through all its taps.
TINTYPE_DEVICE void prepare_values(const PrepareArguments& p) {
    const unsigned index = blockIdx.x * light_threads + threadIdx.x;
    const int row = index / p.out_inputs;
    const int input = index % p.out_inputs;
    if (row >= p.out_rows)
        return;
    for (int tap = 0; tap < p.taps; ++tap) {
        const bool stored = row < p.rows && input < p.inputs;
        global_pointer<Half>(p.out)[(row * p.taps + tap) * p.out_inputs + input] =
            to_half(stored ? read_stored(p.dtype, p.source, (row * p.inputs + input) * p.taps + tap) * p.factor : 0);
    }
}

/// A thread reads one vector and writes one. In a filter, eight inputs are nine vectors in the file, and nine in the
/// output, so nine threads exchange theirs.
TINTYPE_DEVICE void prepare_vectors(const PrepareArguments& p) {
    __shared__ float4 exchange[2 * light_threads];
    const bool is_filter = p.taps > 1;
    const int teams = is_filter ? light_threads / 9 : light_threads;
    const int team = is_filter ? threadIdx.x / 9 : threadIdx.x;
    const int tap = threadIdx.x - team * p.taps;
    const unsigned index = blockIdx.x * teams + team;
    const int columns = p.out_inputs / vector_width;
    const int row = index / columns;
    const int column = index % columns;
    const bool is_written = team < teams && row < p.out_rows;
    auto* const shared = reinterpret_cast<float*>(exchange);

    const auto put = [&](Values values) {
#pragma unroll
        for (float& value : values.at)
            value *= p.factor;
        if (is_filter)
            store(shared + threadIdx.x * vector_width, values);
        else if (is_written)
            store(Rows{p.out, columns}, row, column, values);
    };
    if (row < p.rows && column < p.inputs / vector_width)
        read_vector(p.dtype, p.source, (row * (p.inputs / vector_width) + column) * p.taps + tap, put);
    else
        put(Values{});
    if (!is_filter)
        return;
    __syncthreads();
    if (!is_written)
        return;
    Values values;
#pragma unroll
    for (int i = 0; i < vector_width; ++i)
        values.at[i] = shared[(team * vector_width + i) * 9 + tap];
    store(Rows{p.out, columns}, row * 9 + tap, column, values);
}

/// A thread's share of a filter: one vector of inputs through all taps. The grid may reach past the last output.
struct FilterTaps {
    int output, column;
    Vector at[9];

    explicit TINTYPE_DEVICE FilterTaps(const FilterArguments& p) {
        const int index = blockIdx.x * light_threads + threadIdx.x;
        output = index / p.filter.stride;
        column = index % p.filter.stride;
#pragma unroll
        for (int tap = 0; tap < 9; ++tap)
            at[tap] = load_vector(locate(p.filter, min(output, p.outputs - 1) * 9 + tap, column));
    }
};

/// Along either axis, the first corner's two taps are the filter's first and the sum of its others; the second corner's
/// are the sum of its first two and its last.
TINTYPE_DEVICE void fold_filter(const FilterArguments& p) {
    const FilterTaps taps(p);
    if (taps.output >= p.outputs)
        return;
#pragma unroll
    for (int i = 0; i < corners * folded_taps; ++i) {
        const int corner = i / folded_taps;
        const int folded = i % folded_taps;
        Values sum = {};
#pragma unroll
        for (int tap = 0; tap < 9; ++tap)
            if ((tap / 3 > corner / 2) == folded / 2 && (tap % 3 > corner % 2) == folded % 2)
                sum += unpack(taps.at[tap]);
        store(p.out, (corner * p.outputs + taps.output) * folded_taps + folded, taps.column, sum);
    }
}

/// A thread for each vector, which may run on into the next row.
TINTYPE_DEVICE void expand_part(const ExpandArguments& p) {
    const unsigned vector = blockIdx.x * light_threads + threadIdx.x;
    const unsigned first = vector * vector_width;
    const unsigned count = p.rows * p.cols;
    float* const out = global_pointer<float>(p.out);
    if (first + vector_width > count) {
        for (unsigned at = first; at < count; ++at)
            out[at] = read_stored(p.dtype, p.source, at) *
                      (p.row_factors.address ? read_float(p.row_factors, at / p.cols, 0) : p.factor);
        return;
    }
    Values factors;
#pragma unroll
    for (int i = 0; i < vector_width; ++i)
        factors.at[i] = p.row_factors.address ? read_float(p.row_factors, (first + i) / p.cols, 0) : p.factor;
    read_vector(p.dtype, p.source, vector, [&](Values values) { store(out + first, values *= factors); });
}

} // namespace tintype::gpu
