#include "render/weights/naming.h"

#include <algorithm>
#include <format>
#include <numeric>

namespace tintype {
namespace {

char undotted(char c) {
    return c == '.' ? '_' : c;
}

bool same_path(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, undotted, undotted);
}

/// The 12 of "blocks.12.attn"; empty if the path is not in that stack.
std::string_view block_number(std::string_view path, std::string_view stack) {
    const std::size_t start = stack.size() + 1, end = path.find_first_not_of("0123456789", start);
    if (end == path.npos || !same_path(path.substr(0, stack.size()), stack) || undotted(path[start - 1]) != '_' ||
        undotted(path[end]) != '_')
        return {};
    return path.substr(start, end - start);
}

Naming::Meaning meaning_among(const std::vector<Naming::Module>& modules, const std::string& start,
                              std::string_view path) {
    const auto module = std::ranges::find_if(modules, [&](const auto& row) { return same_path(row.stored, path); });
    if (module == modules.end())
        return {{start + std::string(path)}};
    Naming::Meaning meaning{.squares = module->squares};
    for (const std::string_view name : module->canonical)
        meaning.paths.push_back(start + std::string(name));
    return meaning;
}

/// The rows of each module in a stacked weight or bias. Empty if it cannot be cut so.
std::vector<std::int64_t> row_counts(const Naming::Meaning& meaning, const StoredTensor& tensor,
                                     const StoredTensor& weight) {
    if (!tensor.dtype || tensor.shape.empty() || weight.shape.size() != 2 || tensor.shape[0] != weight.shape[0] ||
        tensor.shape.size() > 2)
        return {};
    const auto squares = static_cast<std::int64_t>(meaning.squares), others = std::ssize(meaning.paths) - squares;
    const std::int64_t rest = weight.shape[0] - squares * weight.shape[1];
    if (rest <= 0 || rest % others != 0)
        return {};
    std::vector counts(meaning.paths.size(), rest / others);
    std::fill_n(counts.begin(), squares, weight.shape[1]);
    const std::int64_t cols = tensor.shape.size() == 2 ? tensor.shape[1] : 1;
    const auto in_blocks = [&](std::int64_t rows) { return rows * cols % block_of(*tensor.dtype) == 0; };
    return std::ranges::all_of(counts, in_blocks) ? counts : std::vector<std::int64_t>();
}

} // namespace

Naming::Meaning Naming::meaning(std::string_view path) const {
    for (const Stack& stack : stacks)
        for (const std::string_view name : {stack.stored, stack.canonical})
            if (const std::string_view number = block_number(path, name); !number.empty())
                return meaning_among(stack.modules, std::format("{}.{}.", stack.canonical, number),
                                     path.substr(name.size() + number.size() + 2));
    return meaning_among(modules, "", path);
}

TensorMap Naming::canonical(const TensorMap& tensors, std::string_view prefix) const {
    TensorMap named;
    for (auto it = tensors.lower_bound(prefix); it != tensors.end() && it->first.starts_with(prefix); ++it) {
        const StoredTensor& tensor = it->second;
        const std::string name = it->first.substr(prefix.size()), path = name.substr(0, name.rfind('.'));
        // Black Forest Labs call a norm's weight its scale.
        const std::string leaf = name.ends_with(".scale") ? ".weight" : name.substr(path.size());
        const Meaning meant = meaning(path);
        if (meant.paths.size() == 1)
            named.insert_or_assign(meant.paths.front() + leaf, tensor);
        if (meant.paths.size() <= 1)
            continue;
        const auto weight = tensors.find(std::format("{}{}.weight", prefix, path));
        const std::vector counts = row_counts(meant, tensor, weight == tensors.end() ? tensor : weight->second);
        if (counts.empty()) // It stays as it is, for the network to refuse.
            named.emplace(name, tensor);
        std::int64_t first = 0;
        for (std::size_t i = 0; i < counts.size(); first += counts[i++])
            named.emplace(meant.paths[i] + leaf, rows_of(tensor, first, counts[i]));
    }
    for (const std::string_view name : single_rows)
        if (const auto row = named.find(name); row != named.end() && row->second.shape.size() == 1)
            row->second.shape.insert(row->second.shape.begin(), 1);
    return named;
}

StoredTensor rows_of(StoredTensor tensor, std::int64_t first, std::int64_t count) {
    const std::int64_t rows = tensor.shape.front();
    // A row need not be a whole number of bytes, and the plain product could overflow.
    const auto offset = [&, size = static_cast<std::int64_t>(tensor.bytes.size())](std::int64_t row) {
        const std::int64_t common = std::max<std::int64_t>(1, std::gcd(size, rows));
        return static_cast<std::size_t>(row / std::max<std::int64_t>(1, rows / common) * (size / common));
    };
    tensor.bytes = tensor.bytes.subspan(offset(first), offset(count));
    if (tensor.scale && !tensor.scale->shape.empty() && tensor.scale->shape.front() == rows)
        tensor.scale = std::make_shared<const StoredTensor>(rows_of(*tensor.scale, first, count));
    tensor.shape.front() = count;
    return tensor;
}

} // namespace tintype
