#include "backends/cpu/kernel.h"
#include "backends/cpu/vectors.h"

#include <cmath>
#include <numeric>

namespace tintype::cpu {
namespace {

/// A sample's pixels, in bands that are long beside the work that each band does for every channel.
Split pixel_bands(const View& x, int batch) {
    constexpr std::int64_t fewest_rows = 64;
    const std::int64_t pixels = x.rows / batch;
    return {pixels, std::max(bands(pixels, x.cols).size, fewest_rows)};
}

/// In f64, the variance survives being the difference of two much larger numbers.
struct Moments {
    double sum, squares;
};

} // namespace

Kernel make_kernel(const Processor&, const Op& op, const GroupStatistics& params) {
    const View& x = op.in[GroupStatistics::x];
    const Split pixels = pixel_bands(x, params.batch);
    const std::int64_t group_size = x.cols / params.groups;
    Layout shared, own;
    const auto partial = shared.add<Moments>(params.batch * pixels.count * params.groups);
    const auto buffer = own.add<float>(x.cols);
    const auto totals = own.add<double>(2 * x.cols);

    const auto sum_band = [=](const Task& task) {
        const std::int64_t first = task.index / pixels.count * pixels.total;
        const std::int64_t band = task.index % pixels.count;
        const Floats values(buffer(task.own), x.cols);
        double* const sums = totals(task.own);
        double* const squares = sums + x.cols;
        std::fill_n(sums, 2 * x.cols, 0.0);
        const Rows rows(x);
        for (std::int64_t pixel = pixels.begin(band); pixel < pixels.end(band); ++pixel) {
            load(x.dtype, rows(first + pixel), values);
            add_moments(values, sums, squares);
        }
        Moments* group = partial(task.shared) + task.index * params.groups;
        for (std::int64_t col = 0; col < x.cols; col += group_size)
            *group++ = {std::reduce(sums + col, sums + col + group_size),
                        std::reduce(squares + col, squares + col + group_size)};
    };

    const auto combine = [=](const Task& task) {
        const auto count = static_cast<double>(pixels.total * group_size);
        auto* out = data<float>(op.out);
        for (std::int64_t sample = 0; sample < params.batch; ++sample) {
            for (int group = 0; group < params.groups; ++group) {
                Moments total{};
                for (std::int64_t band = 0; band < pixels.count; ++band) {
                    const Moments& part = partial(task.shared)[(sample * pixels.count + band) * params.groups + group];
                    total = {total.sum + part.sum, total.squares + part.squares};
                }
                const double mean = total.sum / count;
                const double variance = total.squares / count - mean * mean;
                *out++ = static_cast<float>(mean);
                *out++ = static_cast<float>(variance < 0 ? 0 : variance);
            }
        }
    };
    return {{{params.batch * pixels.count, own.bytes(), sum_band}, {1, 0, combine}}, shared.bytes()};
}

Kernel make_kernel(const Processor&, const Op& op, const GroupNorm& params) {
    const View& x = op.in[GroupNorm::x];
    const Split pixels = pixel_bands(x, params.batch);
    const std::int64_t group_size = x.cols / params.groups;
    Layout own;
    const auto buffer = own.add<float>(x.cols);
    const auto means = own.add<float>(x.cols);
    const auto scales = own.add<float>(x.cols);

    const auto body = [=](const Task& task) {
        const std::int64_t sample = task.index / pixels.count;
        const std::int64_t band = task.index % pixels.count;
        const float* statistics = data<float>(op.in[GroupNorm::statistics]) + sample * 2 * params.groups;
        for (std::int64_t col = 0; col < x.cols; col += group_size, statistics += 2) {
            std::fill_n(means(task.own) + col, group_size, statistics[0]);
            std::fill_n(scales(task.own) + col, group_size, 1 / std::sqrt(statistics[1] + params.epsilon));
        }
        multiply(Floats(scales(task.own), x.cols), DType::f32, data(op.in[GroupNorm::weight]));

        const Floats values(buffer(task.own), x.cols);
        const Rows rows(x), out(op.out);
        for (std::int64_t pixel = pixels.begin(band); pixel < pixels.end(band); ++pixel) {
            load(x.dtype, rows(sample * pixels.total + pixel), values);
            normalise(values, means(task.own), scales(task.own), data<float>(op.in[GroupNorm::bias]));
            activate(values, params.activation);
            store(op.out.dtype, values, out(sample * pixels.total + pixel));
        }
    };
    return {{{params.batch * pixels.count, own.bytes(), body}}};
}

Kernel make_kernel(const Processor&, const Op& op, const RowNorm& params) {
    const View& x = op.in[RowNorm::x];
    const Split split = bands(x.rows, x.cols);
    Layout own;
    const auto buffer = own.add<float>(x.cols);

    const auto body = [=](const Task& task) {
        const Floats values(buffer(task.own), x.cols);
        const Rows rows(x), out(op.out);
        for (std::int64_t row = split.begin(task.index); row < split.end(task.index); ++row) {
            load(x.dtype, rows(row), values);
            const float mean = params.centred ? mean_of(values) : 0;
            shift_and_scale(values, -mean, 1 / std::sqrt(variance_of(values, mean) + params.epsilon));
            if (const View& weight = op.in[RowNorm::weight])
                multiply(values, DType::f32, data(weight));
            if (const View& bias = op.in[RowNorm::bias])
                add(values, DType::f32, data(bias));
            if (const View& factors = op.in[RowNorm::factors])
                multiply(values, factors.dtype, data(factors));
            if (const View& addend = op.in[RowNorm::addend])
                add(values, addend.dtype, Rows(addend)(addend.rows == 1 ? 0 : row));
            store(op.out.dtype, values, out(row));
        }
    };
    return {{{split.count, own.bytes(), body}}};
}

Kernel make_kernel(const Processor&, const Op& op, const Rope& params) {
    const View& x = op.in[Rope::x];
    const View& turns = op.in[Rope::turns];
    const Split split = bands(x.rows, x.cols);
    const std::int64_t pairs = turns.cols / 2, step = params.by_halves ? 1 : 2, partner = params.by_halves ? pairs : 1;
    Layout own;
    const auto buffer = own.add<float>(x.cols);

    const auto body = [=](const Task& task) {
        const Floats values(buffer(task.own), x.cols);
        const Rows rows(x), out(op.out);
        for (std::int64_t row = split.begin(task.index); row < split.end(task.index); ++row) {
            load(x.dtype, rows(row), values);
            const float* turn = data<float>(turns) + row % turns.rows * turns.stride;
            for (std::int64_t col = 0; col < x.cols; col += turns.cols) {
                const Floats head = values.subspan(col, turns.cols);
                shift_and_scale(head, 0, 1 / std::sqrt(variance_of(head, 0) + params.epsilon));
                multiply(head, DType::f32, data(op.in[Rope::weight]));
                for (std::int64_t pair = 0; pair < pairs; ++pair) {
                    const float a = head[pair * step], b = head[pair * step + partner];
                    head[pair * step] = a * turn[2 * pair] - b * turn[2 * pair + 1];
                    head[pair * step + partner] = a * turn[2 * pair + 1] + b * turn[2 * pair];
                }
            }
            store(op.out.dtype, values, out(row));
        }
    };
    return {{{split.count, own.bytes(), body}}};
}

} // namespace tintype::cpu
