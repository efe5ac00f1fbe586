#include "backends/api/ops.h"

#include <algorithm>

namespace tintype {

std::string_view name_of(const OpParams& params) {
    return std::visit([](const auto& op) { return op.name; }, params);
}

std::uint64_t dense_bytes(const View& view) {
    return bytes_of(view.dtype, static_cast<std::size_t>(view.rows * view.cols));
}

double flops_of(const Op& op) {
    const auto size = [](const View& view) { return static_cast<double>(view.rows) * static_cast<double>(view.cols); };
    const auto rows = static_cast<double>(op.out.rows);
    if (std::holds_alternative<Linear>(op.params))
        return 2 * rows * size(op.in[Linear::weight]);
    if (std::holds_alternative<Conv2d>(op.params))
        return 2 * 9 * rows * size(op.in[Conv2d::weight]);
    if (const auto* attention = std::get_if<Attention>(&op.params))
        return 4 * size(op.out) * static_cast<double>(op.in[Attention::k].rows) / attention->batch;
    if (const auto* patch = std::get_if<PatchPart>(&op.params);
        patch != nullptr && patch->product != PatchPart::Product::kronecker)
        return 2 * rows * (size(op.in[PatchPart::b]) + size(op.in[PatchPart::d]));
    return 0;
}

bool is_upload(std::span<const Op> ops) {
    return std::ranges::all_of(ops, [](const Op& op) {
        return std::holds_alternative<PrepareWeight>(op.params) || std::holds_alternative<ExpandPart>(op.params) ||
               std::holds_alternative<PatchPart>(op.params) || std::holds_alternative<RescalePart>(op.params);
    });
}

} // namespace tintype
