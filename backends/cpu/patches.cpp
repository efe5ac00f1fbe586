#include "backends/cpu/weights.h"

#include <cmath>

namespace tintype::cpu {
namespace {

using Combination = PatchPart::Product;

/// A task's tile of a low-rank product, which stays in one core's cache until it has been added.
constexpr std::int64_t patch_rows = 128;
constexpr std::int64_t patch_cols = 512;
/// Inputs whose lengths one task measures: whole cache lines of each row.
constexpr std::int64_t strip_inputs = 64;

float read_one(const View& stored, std::int64_t index) {
    float value = 0;
    read_stored(stored, index, {&value, 1});
    return value;
}

/// Some rows and columns of a dense matrix.
struct Window {
    std::int64_t top, rows, left, cols;
};

/// A factor, decoded into the kernel's shared scratch.
struct Factor {
    View view;
    Slot<float> values;
};

void multiply_factors(const Task& task, const Factor& a, const Factor& b, const Window& window, float* into) {
    const std::int64_t rank = a.view.cols;
    dnnl::error::wrap_c_api(dnnl_sgemm('N', 'N', window.rows, window.cols, rank, 1,
                                       a.values(task.shared) + window.top * rank, rank,
                                       b.values(task.shared) + window.left, b.view.cols, 0, into, window.cols),
                            "could not multiply an adapter's factors");
}

void kronecker_row(const Task& task, const Factor& a, const Factor& b, std::int64_t row, std::int64_t col,
                   Floats into) {
    const float* const coarse = a.values(task.shared) + row / b.view.rows * a.view.cols;
    const float* const fine = b.values(task.shared) + row % b.view.rows * b.view.cols;
    while (!into.empty()) {
        const Floats run = into.first(std::min<std::int64_t>(std::ssize(into), b.view.cols - col % b.view.cols));
        std::copy_n(fine + col % b.view.cols, run.size(), run.begin());
        shift_and_scale(run, 0, coarse[col / b.view.cols]);
        col += std::ssize(run);
        into = into.subspan(run.size());
    }
}

/// Rescales a window that holds whole rows, or whole inputs. Each `run` of adjacent values counts towards one length.
void rescale(const Op& op, const Window& window, std::int64_t run, std::int64_t first_length) {
    const auto for_each_value = [&](const auto& visit) {
        for (std::int64_t row = window.top; row < window.top + window.rows; ++row)
            for (std::int64_t length = 0, at = row * op.out.cols + window.left; length * run < window.cols; ++length)
                for (const std::int64_t end = at + run; at < end; ++at)
                    visit(length, at);
    };
    const float* const base = data<float>(op.in[RescalePart::base]);
    const float* const patched = data<float>(op.in[RescalePart::patched]);
    std::array<double, strip_inputs> squares{};
    for_each_value([&](std::int64_t length, std::int64_t at) { squares[length] += double{patched[at]} * patched[at]; });

    std::array<float, strip_inputs> gains{};
    const Floats magnitudes(gains.data(), window.cols / run);
    read_stored(op.in[RescalePart::magnitude], first_length, magnitudes);
    for (std::size_t i = 0; i < magnitudes.size(); ++i)
        gains[i] /= std::max(static_cast<float>(std::sqrt(squares[i])), RescalePart::least_length);

    auto* const out = data<float>(op.out);
    for_each_value([&, strength = std::get<RescalePart>(op.params).strength](std::int64_t length, std::int64_t at) {
        out[at] = base[at] + strength * (gains[length] * patched[at] - base[at]);
    });
}

} // namespace

Kernel make_kernel(const Processor& /*processor*/, const Op& op, const ExpandPart& params) {
    const Split rows = bands(op.out.rows, op.out.cols);
    const auto body = [=](const Task& task) {
        const std::int64_t top = rows.begin(task.index);
        const Floats band(data<float>(op.out) + top * op.out.cols, rows.length(task.index) * op.out.cols);
        read_stored(op.in[ExpandPart::values], top * op.out.cols, band);
        if (const View& factors = op.in[ExpandPart::row_factors])
            for (std::int64_t row = 0; row < rows.length(task.index); ++row)
                shift_and_scale(band.subspan(row * op.out.cols, op.out.cols), 0, read_one(factors, top + row));
        else if (params.factor != 1)
            shift_and_scale(band, 0, params.factor);
    };
    return {{{rows.count, 0, body}}};
}

Kernel make_kernel(const Processor& /*processor*/, const Op& op, const PatchPart& params) {
    Layout shared;
    std::vector<Factor> factors;
    for (const View& factor : std::span(op.in).subspan(PatchPart::a))
        if (factor && params.product != Combination::whole)
            factors.push_back({factor, shared.add<float>(factor.rows * factor.cols)});
    const auto decode_factor = [=](const Task& task) {
        const auto& [view, values] = factors[task.index];
        read_stored(view, 0, Floats(values(task.shared), view.rows * view.cols));
    };

    const Split rows(op.out.rows, patch_rows);
    const Split cols(op.out.cols, patch_cols, 16);
    Layout own;
    const auto first = own.add<float>(rows.size * cols.size);
    const auto second = own.add<float>(params.product == Combination::hadamard ? rows.size * cols.size : 0);
    const auto add_tile = [=](const Task& task) {
        const Window window{rows.begin(task.index / cols.count), rows.length(task.index / cols.count),
                            cols.begin(task.index % cols.count), cols.length(task.index % cols.count)};
        const Floats tile(first(task.own), window.rows * window.cols);
        if (params.product == Combination::low_rank || params.product == Combination::hadamard)
            multiply_factors(task, factors[0], factors[1], window, tile.data());
        if (params.product == Combination::hadamard) {
            multiply_factors(task, factors[2], factors[3], window, second(task.own));
            multiply(tile, DType::f32, reinterpret_cast<const std::byte*>(second(task.own)));
        }
        const Rows base(op.in[PatchPart::base]);
        const Rows out(op.out);
        for (std::int64_t row = window.top; row < window.top + window.rows; ++row) {
            const Floats values = tile.subspan((row - window.top) * window.cols, window.cols);
            if (params.product == Combination::whole)
                read_stored(op.in[PatchPart::a], row * op.out.cols + window.left, values);
            if (params.product == Combination::kronecker)
                kronecker_row(task, factors[0], factors[1], params.first_row + row, window.left, values);
            shift_and_scale(values, 0, params.scale);
            add(values, DType::f32, base(row, window.left));
            store(DType::f32, values, out(row, window.left));
        }
    };
    return {{{std::ssize(factors), 0, decode_factor}, {rows.count * cols.count, own.bytes(), add_tile}},
            shared.bytes()};
}

Kernel make_kernel(const Processor& /*processor*/, const Op& op, const RescalePart& params) {
    if (params.by_rows) {
        const Split rows = bands(op.out.rows, op.out.cols);
        return {{{rows.count, 0, [=](const Task& task) {
                      for (std::int64_t row = rows.begin(task.index); row < rows.end(task.index); ++row)
                          rescale(op, {row, 1, 0, op.out.cols}, op.out.cols, row);
                  }}}};
    }
    const Split inputs(op.in[RescalePart::magnitude].cols, strip_inputs, 16);
    const std::int64_t taps = op.out.cols / inputs.total;
    return {{{inputs.count, 0, [=](const Task& task) {
                  const std::int64_t first = inputs.begin(task.index);
                  rescale(op, {0, op.out.rows, first * taps, inputs.length(task.index) * taps}, taps, first);
              }}}};
}

} // namespace tintype::cpu
