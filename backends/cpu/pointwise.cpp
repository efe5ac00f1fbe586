#include "backends/cpu/kernel.h"
#include "backends/cpu/vectors.h"

namespace tintype::cpu {
namespace {

/// A kernel that has each row of the output computed in f32 by `compute(row, values)`.
template <class Compute>
Kernel row_by_row(const View& out, const Compute& compute) {
    const Split split = bands(out.rows, out.cols);
    Layout own;
    const auto buffer = own.add<float>(out.cols);
    const auto body = [=](const Task& task) {
        const Floats values(buffer(task.own), out.cols);
        const Rows rows(out);
        for (std::int64_t row = split.begin(task.index); row < split.end(task.index); ++row) {
            compute(row, values);
            store(out.dtype, values, rows(row));
        }
    };
    return {{{split.count, own.bytes(), body}}};
}

} // namespace

Kernel make_kernel(const Processor&, const Op& op, const Elementwise& params) {
    return row_by_row(op.out,
                      [a = op.in[Elementwise::a], b = op.in[Elementwise::b], params](std::int64_t row, Floats values) {
                          load(a.dtype, Rows(a)(row), values);
                          if (params.combine != Elementwise::Combine::none) {
                              const auto combine = params.combine == Elementwise::Combine::add ? add : multiply;
                              combine(values, b.dtype, Rows(b)(row / (a.rows / b.rows)));
                          }
                          activate(values, params.activation);
                      });
}

Kernel make_kernel(const Processor&, const Op& op, const Gather&) {
    return row_by_row(
        op.out, [source = op.in[Gather::source], indices = op.in[Gather::indices]](std::int64_t row, Floats values) {
            load(source.dtype, Rows(source)(data<std::int32_t>(indices)[row]), values);
        });
}

Kernel make_kernel(const Processor&, const Op& op, const Copy&) {
    return row_by_row(op.out, [source = op.in[Copy::source]](std::int64_t row, Floats values) {
        load(source.dtype, Rows(source)(row), values);
    });
}

} // namespace tintype::cpu
