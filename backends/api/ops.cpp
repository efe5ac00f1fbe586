#include "backends/api/ops.h"

namespace tintype {

std::string_view name_of(const OpParams& params) {
    return std::visit([](const auto& op) { return op.name; }, params);
}

double flops_of(const Op& op) {
    const auto size = [](const View& view) { return static_cast<double>(view.rows) * static_cast<double>(view.cols); };
    const auto rows = static_cast<double>(op.out.rows);
    if (std::holds_alternative<Linear>(op.params))
        return 2 * rows * size(op.in[Linear::weight]);
    if (std::holds_alternative<Conv2d>(op.params))
        return 2 * 9 * rows * size(op.in[Conv2d::weight]);
    if (const auto* attention = std::get_if<Attention>(&op.params))
        return 4 * rows * size(op.in[Attention::k]) / attention->batch;
    return 0;
}

} // namespace tintype
