#include "render/nn/parameters.h"

#include "render/graph/graph.h"

namespace tintype::nn {

Weight::Values owned_values(std::vector<float> values, std::int64_t rows, std::int64_t cols) {
    const auto owner = std::make_shared<const std::vector<float>>(std::move(values));
    return {DType::f32, rows, cols, std::as_bytes(std::span(*owner)), owner};
}

Parameters Parameters::operator/(std::string_view name) const {
    Parameters child = *this;
    child.path_.append(path_.empty() ? "" : ".").append(name);
    return child;
}

Parameters Parameters::operator/(std::size_t index) const {
    return *this / std::to_string(index);
}

WeightPtr Parameters::weight(std::initializer_list<Parameters> modules, std::string_view name, WeightKind kind,
                             int rows, int cols) {
    const int taps = taps_of(kind);
    const int stacked_rows = rows * static_cast<int>(modules.size());
    Weight weight{kind, kind == WeightKind::table ? stacked_rows : padded_channels(stacked_rows),
                  kind == WeightKind::vector ? 1 : padded_channels(cols)};
    for (const Parameters& module : modules)
        weight.parts.push_back(module.source_->part((module / name).path_, rows, std::int64_t{cols} * taps));
    return std::make_shared<const Weight>(std::move(weight));
}

std::vector<float> Parameters::values(std::string_view name, int rows, int cols) const {
    const Weight::Part part = source_->part((*this / name).path_, rows, cols);
    std::vector<float> all(static_cast<std::size_t>(rows) * cols);
    decode(part.dtype, part.bytes.data(), all);
    return all;
}

} // namespace tintype::nn
