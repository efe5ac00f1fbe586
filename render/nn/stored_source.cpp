#include "render/nn/stored_source.h"

#include "backends/platform/error.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>

namespace tintype::nn {
namespace {

/// Above any network's width or vocabulary, and low enough for products of two to be safe.
constexpr std::int64_t max_dimension = 1 << 20;

Weight::Values values_of(const StoredTensor& stored, std::int64_t rows, std::int64_t cols) {
    return {*stored.dtype, rows, cols, stored.bytes, stored.file, stored.file.get()};
}

Weight::Values transposed_values(const StoredTensor& stored, std::int64_t rows, std::int64_t cols) {
    std::vector<float> by_column(static_cast<std::size_t>(rows * cols)), by_row;
    decode(*stored.dtype, stored.bytes.data(), by_column);
    by_row.reserve(by_column.size());
    for (std::int64_t row = 0; row < rows; ++row)
        for (std::int64_t col = 0; col < cols; ++col)
            by_row.push_back(by_column[static_cast<std::size_t>(col * rows + row)]);
    return owned_values(std::move(by_row), rows, cols);
}

} // namespace

void StoredSource::damaged(std::string_view what) const {
    throw bad_input(std::format("In {}, {}.", title_, what), "The model is incomplete or damaged: download it again.");
}

void StoredSource::unsupported(std::string_view what) const {
    throw bad_input(std::format("Tintype cannot run {}: {}.", title_, what), "Choose another model.");
}

const StoredTensor& StoredSource::tensor(const std::string& name) const {
    const auto found = component_.tensors.find(name);
    if (found == component_.tensors.end())
        damaged(std::format("the tensor {} is missing", name));
    return found->second;
}

Weight::Part StoredSource::part(const std::string& name, std::int64_t rows, std::int64_t cols) {
    const StoredTensor& stored = tensor(name);
    if (!stored.dtype)
        unsupported(std::format("{} is stored as {}", name, stored.dtype_name));
    const auto size = static_cast<std::int64_t>(stored.bytes.size() / size_of(*stored.dtype) * block_of(*stored.dtype));
    if (stored.shape.empty() || stored.shape.front() != rows || size != rows * cols)
        damaged(std::format("{} has the shape {} where {} by {} values belong", name,
                            nlohmann::json(stored.shape).dump(), rows, cols));
    used_.insert(name);
    Weight::Part result{(stored.transposed ? transposed_values : values_of)(stored, rows, cols)};
    if (const auto& scale = stored.scale)
        result.scale = values_of(*scale, static_cast<std::int64_t>(scale->bytes.size() / size_of(*scale->dtype)), 1);
    if (patches_ && patches_->contains(&stored))
        result.patches = patches_->at(&stored);
    return result;
}

bool StoredSource::has_module(std::string_view path) const {
    const std::string prefix = std::format("{}.", path);
    const auto next = component_.tensors.lower_bound(prefix);
    return next != component_.tensors.end() && next->first.starts_with(prefix);
}

std::size_t StoredSource::count_modules(std::string_view path) const {
    std::size_t modules = 0;
    while (has_module(std::format("{}.{}", path, modules)))
        ++modules;
    return modules;
}

int StoredSource::dimension(const std::string& name, std::size_t axis) const {
    const std::vector<std::int64_t>& shape = tensor(name).shape;
    if (axis >= shape.size() || shape[axis] < 1 || shape[axis] > max_dimension)
        damaged(std::format("{} has the shape {}", name, nlohmann::json(shape).dump()));
    return static_cast<int>(shape[axis]);
}

double StoredSource::number(std::string_view key, double fallback, std::size_t index) const {
    nlohmann::json value = component_.config->value(key, nlohmann::json());
    if (value.is_null())
        return fallback;
    if (value.is_array() && index < value.size())
        value = nlohmann::json(value[index]);
    if (!value.is_number() || value.get<double>() <= 0)
        damaged(std::format("the config's {} is no positive number", key));
    return value;
}

int StoredSource::count(std::string_view key, int fallback, std::size_t index) const {
    const double value = number(key, fallback, index);
    if (value > max_dimension || value != std::floor(value))
        damaged(std::format("the config's {} is {}", key, value));
    return static_cast<int>(value);
}

bool StoredSource::flag(std::string_view key, bool fallback) const {
    const nlohmann::json value = component_.config->value(key, nlohmann::json());
    return value.is_boolean() ? value.get<bool>() : fallback;
}

std::string StoredSource::text(std::string_view key, std::string_view fallback) const {
    const nlohmann::json value = component_.config->value(key, nlohmann::json(fallback));
    if (!value.is_string())
        damaged(std::format("the config's {} is no text", key));
    return value;
}

void StoredSource::require_config(std::string_view expected) const {
    const nlohmann::json wanted = nlohmann::json::parse(expected);
    for (const auto& [key, value] : wanted.items())
        if (const nlohmann::json found = component_.config->value(key, value); found != value)
            unsupported(std::format("its config sets {} to {}", key, found.dump()));
}

void StoredSource::require_all_used(std::string_view prefix) const {
    std::vector<std::string_view> unused;
    for (const auto& [name, stored] : component_.tensors)
        if (name.starts_with(prefix) && !used_.contains(name))
            unused.push_back(name);
    if (!unused.empty())
        unsupported(std::format("it has {} tensors of an unknown purpose, such as {}", unused.size(), unused.front()));
}

} // namespace tintype::nn
