#include "render/check/reference.h"

#include "backends/platform/error.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tintype::check {
namespace {

using Index = std::int64_t;

double dot(const double& a, const double& b, Index count) {
    return std::transform_reduce(&a, &a + count, &b, 0.0);
}

double optional(const Matrix& matrix, Index row, Index col, double otherwise = 0) {
    return matrix ? matrix(row, col) : otherwise;
}

double activate(Activation activation, double x) {
    switch (activation) {
    case Activation::silu:
        return x / (1 + std::exp(-x));
    case Activation::gelu:
        return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case Activation::quick_gelu:
        return x / (1 + std::exp(-1.702 * x));
    case Activation::tanh_gelu:
        return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case Activation::relu:
        return std::max(x, 0.0);
    case Activation::leaky_relu:
        return x < 0 ? 0.2 * x : x;
    case Activation::none:
        break;
    }
    return x;
}

/// The mean and the variance of a rectangle.
std::pair<double, double> moments(const Matrix& x, Index top, Index rows, Index left, Index cols) {
    const auto average = [&](const auto& of) {
        double sum = 0;
        for (Index row = top; row < top + rows; ++row)
            for (Index col = left; col < left + cols; ++col)
                sum += of(x(row, col));
        return sum / static_cast<double>(rows * cols);
    };
    const double mean = average([](double value) { return value; });
    return {mean, average([&](double value) { return (value - mean) * (value - mean); })};
}

// Each of these computes one row of the output.

void compute(const Linear& op, const Inputs& in, Index row, Matrix& out) {
    const Matrix& x = in[Linear::x];
    const auto product = [&](Index n) {
        return dot(x(row, 0), in[Linear::weight](n, 0), x.cols) + optional(in[Linear::bias], n, 0);
    };
    for (Index n = 0; n < out.cols; ++n) {
        const double value = op.gated ? product(n) * activate(op.activation, product(out.cols + n))
                                      : activate(op.activation, product(n));
        out(row, n) = value * optional(in[Linear::factors], 0, n, 1) + optional(in[Linear::residual], row, n);
    }
}

void compute(const Conv2d& op, const Inputs& in, Index row, Matrix& out) {
    const Matrix& x = in[Conv2d::x];
    const Index sample = row / op.out_width / op.out_height;
    const int zoom = op.upsample ? 2 : 1;
    Matrix patch(x.cols, 9);
    for (int tap = 0; tap < 9; ++tap) {
        const Index v = row / op.out_width % op.out_height * op.stride - op.pad + tap / 3;
        const Index u = row % op.out_width * op.stride - op.pad + tap % 3;
        if (v < 0 || v >= (op.upsample ? op.out_height : op.height) || u < 0 ||
            u >= (op.upsample ? op.out_width : op.width))
            continue;
        for (Index channel = 0; channel < x.cols; ++channel)
            patch(channel, tap) = x((sample * op.height + v / zoom) * op.width + u / zoom, channel);
    }
    for (Index n = 0; n < out.cols; ++n) {
        const double sum = dot(patch(0, 0), in[Conv2d::weight](n, 0), x.cols * 9) + optional(in[Conv2d::bias], n, 0) +
                           optional(in[Conv2d::sample_bias], sample, n);
        out(row, n) = activate(op.activation, sum) + optional(in[Conv2d::residual], row, n);
    }
}

void compute(const Attention& op, const Inputs& in, Index row, Matrix& out) {
    const Index size = out.cols / op.heads;
    const Index queries = out.rows / op.batch;
    const Index keys = in[Attention::k].rows / op.batch;
    const Index sample = row / queries;
    const Index query = row % queries;
    const Index group = out.cols / in[Attention::k].cols;
    auto seen = static_cast<Index>(optional(in[Attention::key_lengths], sample, 0, static_cast<double>(keys)));
    if (op.causal)
        seen = std::min(seen, query + 1);
    std::vector<double> weights(seen);
    for (Index head = 0; head < op.heads; ++head) {
        const Index left = head * size, key_left = head / group * size;
        for (Index key = 0; key < seen; ++key)
            weights[key] =
                op.scale * dot(in[Attention::q](row, left), in[Attention::k](sample * keys + key, key_left), size) +
                optional(in[Attention::bias], head, queries - 1 - query + key);
        const double peak = std::ranges::max(weights);
        for (double& weight : weights)
            weight = std::exp(weight - peak);
        const double total = std::reduce(weights.begin(), weights.end());
        for (Index key = 0; key < seen; ++key) {
            const double share = weights[key] / total;
            for (Index col = 0; col < size; ++col)
                out(row, left + col) += share * in[Attention::v](sample * keys + key, key_left + col);
        }
    }
}

void compute(const GroupStatistics& op, const Inputs& in, Index sample, Matrix& out) {
    const Matrix& x = in[GroupStatistics::x];
    const Index pixels = x.rows / op.batch;
    const Index size = x.cols / op.groups;
    for (Index group = 0; group < op.groups; ++group)
        std::tie(out(sample, 2 * group), out(sample, 2 * group + 1)) =
            moments(x, sample * pixels, pixels, group * size, size);
}

void compute(const GroupNorm& op, const Inputs& in, Index row, Matrix& out) {
    const Index sample = row / (out.rows / op.batch);
    for (Index col = 0; col < out.cols; ++col) {
        const Index group = col / (out.cols / op.groups);
        const double mean = in[GroupNorm::statistics](sample, 2 * group);
        const double variance = in[GroupNorm::statistics](sample, 2 * group + 1);
        const double normal = (in[GroupNorm::x](row, col) - mean) / std::sqrt(variance + op.epsilon);
        out(row, col) = activate(op.activation, normal * in[GroupNorm::weight](col, 0) + in[GroupNorm::bias](col, 0));
    }
}

void compute(const RowNorm& op, const Inputs& in, Index row, Matrix& out) {
    const auto [mean, variance] = moments(in[RowNorm::x], row, 1, 0, out.cols);
    const Matrix& addend = in[RowNorm::addend];
    for (Index col = 0; col < out.cols; ++col) {
        const double x = in[RowNorm::x](row, col);
        const double normal = op.centred ? (x - mean) / std::sqrt(variance + op.epsilon)
                                         : x / std::sqrt(variance + mean * mean + op.epsilon);
        const double value = normal * optional(in[RowNorm::weight], col, 0, 1) + optional(in[RowNorm::bias], col, 0);
        out(row, col) =
            value * optional(in[RowNorm::factors], 0, col, 1) + optional(addend, addend.rows == 1 ? 0 : row, col);
    }
}

void compute(const Elementwise& op, const Inputs& in, Index row, Matrix& out) {
    const Matrix& b = in[Elementwise::b];
    for (Index col = 0; col < out.cols; ++col) {
        double value = in[Elementwise::a](row, col);
        if (op.combine == Elementwise::Combine::add)
            value += b(row * b.rows / out.rows, col);
        if (op.combine == Elementwise::Combine::multiply)
            value *= b(row * b.rows / out.rows, col);
        out(row, col) = activate(op.activation, value);
    }
}

void compute(const Rope& op, const Inputs& in, Index row, Matrix& out) {
    const Matrix& x = in[Rope::x];
    const Matrix& turns = in[Rope::turns];
    const Index size = turns.cols;
    for (Index head = 0; head < out.cols; head += size) {
        const double length = std::sqrt(dot(x(row, head), x(row, head), size) / static_cast<double>(size) + op.epsilon);
        const auto normed = [&](Index i) { return x(row, head + i) / length * in[Rope::weight](i, 0); };
        for (Index pair = 0; pair < size / 2; ++pair) {
            const Index a = op.by_halves ? pair : 2 * pair, b = op.by_halves ? a + size / 2 : a + 1;
            const double cosine = turns(row % turns.rows, 2 * pair), sine = turns(row % turns.rows, 2 * pair + 1);
            out(row, head + a) = normed(a) * cosine - normed(b) * sine;
            out(row, head + b) = normed(a) * sine + normed(b) * cosine;
        }
    }
}

void compute(const Gather&, const Inputs& in, Index row, Matrix& out) {
    std::copy_n(&in[Gather::source](static_cast<Index>(in[Gather::indices](row, 0)), 0), out.cols, &out(row, 0));
}

void compute(const Copy&, const Inputs& in, Index row, Matrix& out) {
    std::copy_n(&in[Copy::source](row, 0), out.cols, &out(row, 0));
}

void compute(const ExpandPart& op, const Inputs& in, Index row, Matrix& out) {
    for (Index col = 0; col < out.cols; ++col)
        out(row, col) = in[ExpandPart::values](row, col) * optional(in[ExpandPart::row_factors], row, 0, op.factor);
}

void compute(const PatchPart& op, const Inputs& in, Index row, Matrix& out) {
    const Matrix& a = in[PatchPart::a];
    const Matrix& b = in[PatchPart::b];
    for (Index col = 0; col < out.cols; ++col) {
        const auto product = [&](const Matrix& left, const Matrix& right) {
            double sum = 0;
            for (Index k = 0; k < left.cols; ++k)
                sum += left(row, k) * right(k, col);
            return sum;
        };
        double change = 0;
        if (op.product == PatchPart::Product::whole)
            change = a(row, col);
        else if (op.product == PatchPart::Product::kronecker)
            change = a((op.first_row + row) / b.rows, col / b.cols) * b((op.first_row + row) % b.rows, col % b.cols);
        else
            change = product(a, b);
        if (op.product == PatchPart::Product::hadamard)
            change *= product(in[PatchPart::c], in[PatchPart::d]);
        out(row, col) = in[PatchPart::base](row, col) + op.scale * change;
    }
}

void compute(const RescalePart& op, const Inputs& in, Index row, Matrix& out) {
    const Matrix& patched = in[RescalePart::patched];
    const Matrix& magnitude = in[RescalePart::magnitude];
    const Index rows = op.by_rows ? 1 : out.rows;
    const Index cols = out.cols / magnitude.cols;
    for (Index left = 0; left < out.cols; left += cols) {
        const auto [mean, variance] = moments(patched, op.by_rows ? row : 0, rows, left, cols);
        const double length = std::sqrt((variance + mean * mean) * static_cast<double>(rows * cols));
        const double gain =
            magnitude(op.by_rows ? row : 0, left / cols) / std::max<double>(length, RescalePart::least_length);
        for (Index col = left; col < left + cols; ++col) {
            const double base = in[RescalePart::base](row, col);
            out(row, col) = base + op.strength * (gain * patched(row, col) - base);
        }
    }
}

void compute(const PrepareWeight&, const Inputs&, Index, Matrix&) {
    throw failure("A prepared weight can be checked only through an op that reads it.");
}

} // namespace

Matrix reference(const OpParams& params, const Inputs& in, std::int64_t rows, std::int64_t cols) {
    Matrix out(rows, cols);
    for (Index row = 0; row < rows; ++row)
        std::visit([&](const auto& op) { compute(op, in, row, out); }, params);
    return out;
}

} // namespace tintype::check
