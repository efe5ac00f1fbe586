#include "render/nn/hushed_source.h"

#include <algorithm>

namespace tintype::nn {
namespace {

Weight::Values multiplied(const Weight::Values& stored, float factor) {
    std::vector<float> values(static_cast<std::size_t>(stored.rows * stored.cols));
    decode(stored.dtype, stored.bytes.data(), values);
    for (float& value : values)
        value *= factor;
    return owned_values(std::move(values), stored.rows, stored.cols);
}

} // namespace

Weight::Part HushedSource::part(const std::string& name, std::int64_t rows, std::int64_t cols) {
    Weight::Part result = source_.part(name, rows, cols);
    const auto rule = std::ranges::find_if(rules_, [&](const Rule& r) { return name.find(r.name_part) != name.npos; });
    if (rule == rules_.end() || rule->factor == 1)
        return result;
    result.scale = result.scale ? multiplied(*result.scale, rule->factor) : owned_values({rule->factor}, 1, 1);
    for (Weight::Patch& patch : result.patches) {
        patch.scale *= rule->factor;
        if (patch.magnitude)
            patch.magnitude = multiplied(*patch.magnitude, rule->factor);
    }
    return result;
}

} // namespace tintype::nn
