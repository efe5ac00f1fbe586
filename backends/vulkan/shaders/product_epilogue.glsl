// A product's arguments, and the way from its sums to its output: biases, activation or gate, factors and residual.

layout(push_constant) uniform Arguments {
    Rows x, weight, bias, sample_bias, factors, residual, result;
    uint first_row, end_row;
    uint outputs; // Vectors; of a gated product, half the weight's.
    uint inputs;  // Vectors.
    uint splits, gated;
    Curve curve;
    int height, width, out_height, out_width, stride, pad;
} p;

layout(binding = 2) readonly buffer Bias { uvec2 bias[]; };
layout(binding = 4) readonly buffer SampleBias { uvec4 sample_bias[]; };
layout(binding = 4) readonly buffer Factors { uvec4 factors[]; };
layout(binding = 3) readonly buffer Residual { uvec4 residual[]; };
layout(binding = 5) writeonly buffer Result { uvec4 result[]; };
layout(binding = 5) writeonly buffer HalfResult { uvec2 half_result[]; };

// Where the f32 sums of one part of a split product lie, in vec4s.
uint partial_index(uint split, uint row, uint column) {
    return ((split * (p.end_row - p.first_row) + row - p.first_row) * p.outputs + column) * 2;
}

// These two are apart from finish(), so that they can be asked for long before they are needed.
uvec4 fetch_residual(uint row, uint column) {
    if (p.residual.stride == 0)
        return uvec4(0);
    return residual[locate(p.residual, min(row, p.end_row - 1), min(column >> p.gated, p.outputs - 1))];
}

uvec4 fetch_bias(uint column) {
    if (p.bias.stride == 0)
        return uvec4(0);
    column = min(column, (p.outputs << p.gated) - 1);
    const uint first = 2 * p.bias.offset + (p.gated != 0 ? column : 2 * column);
    return uvec4(bias[first], bias[first + (p.gated != 0 ? 2 * p.outputs : 1)]);
}

// A gated product's vector holds four values and their four gates, so it gives half a vector of output.
void finish(uint row, uint column, mat2x4 sums, uvec4 biases, uvec4 added) {
    sums += unpack8(biases);
    if (p.gated != 0) {
        const vec4 values = sums[0] * activate(sums[1], p.curve) + unpack4(column % 2 == 0 ? added.xy : added.zw);
        half_result[2 * locate(p.result, row, 0) + column] = pack4(values);
        return;
    }
    if (p.sample_bias.stride != 0)
        sums += unpack8(sample_bias[locate(p.sample_bias, row / uint(p.out_height * p.out_width), column)]);
    sums = activate(sums, p.curve);
    if (p.factors.stride != 0)
        sums = matrixCompMult(sums, unpack8(factors[p.factors.offset + column]));
    result[locate(p.result, row, column)] = pack8(sums + unpack8(added));
}
