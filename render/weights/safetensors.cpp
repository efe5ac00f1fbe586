#include "render/weights/safetensors.h"

#include "backends/platform/utf8_path.h"
#include "render/weights/foreign_file.h"
#include "render/weights/json_file.h"

#include <algorithm>
#include <format>

namespace tintype {
namespace {

using nlohmann::json;

constexpr std::size_t length_bytes = 8;
constexpr std::uint64_t max_header_bytes = 100'000'000; // The format's own limit.
constexpr std::size_t max_rank = 16;
// Bounds offsets and element counts far above any model, and far enough below 2^63 that sizes in bytes cannot overflow.
constexpr std::int64_t max_count = std::int64_t{1} << 48;

constexpr DType dtypes[] = {DType::f32, DType::f16, DType::bf16,    DType::i32,
                            DType::f64, DType::i64, DType::f8_e4m3, DType::f8_e5m2};

struct Entry {
    StoredTensor tensor; ///< Still without its bytes.
    std::size_t begin;
    std::size_t end;
};

std::optional<std::vector<std::int64_t>> counts(const json& entry, const char* key) {
    const auto list = entry.find(key);
    const auto is_count = [](const json& n) { return n.is_number_unsigned() && n.get<std::uint64_t>() <= max_count; };
    if (list == entry.end() || !list->is_array() || list->size() > max_rank || !std::ranges::all_of(*list, is_count))
        return std::nullopt;
    return list->get<std::vector<std::int64_t>>();
}

std::optional<std::size_t> element_count(const std::vector<std::int64_t>& shape) {
    std::int64_t product = 1; // Leaves zeros out, so that no part of a shape overflows either.
    for (const std::int64_t extent : shape) {
        if (extent > max_count / product)
            return std::nullopt;
        product *= std::max<std::int64_t>(extent, 1);
    }
    return std::ranges::count(shape, 0) > 0 ? 0 : product;
}

Entry read_entry(const std::filesystem::path& path, const std::string& name, const json& entry) {
    const auto bad = [&](std::string_view fault) { return damaged(path, std::format("tensor {} {}", name, fault)); };
    const auto dtype = entry.find("dtype");
    if (dtype == entry.end() || !dtype->is_string())
        throw bad("has no dtype");
    const auto shape = counts(entry, "shape");
    const auto elements = shape ? element_count(*shape) : std::nullopt;
    if (!elements)
        throw bad("has an impossible shape");
    const auto offsets = counts(entry, "data_offsets");
    if (!offsets || offsets->size() != 2 || offsets->front() > offsets->back())
        throw bad("has impossible offsets");

    Entry result{{.dtype_name = dtype->get<std::string>(), .shape = *shape},
                 static_cast<std::size_t>(offsets->front()),
                 static_cast<std::size_t>(offsets->back())};
    if (const auto* known = std::ranges::find(dtypes, result.tensor.dtype_name, name_of); known != std::end(dtypes)) {
        result.tensor.dtype = *known;
        if (const std::size_t needed = *elements * size_of(*known); needed != result.end - result.begin)
            throw bad(std::format("has {} bytes where its shape needs {}", result.end - result.begin, needed));
    }
    return result;
}

Error cut_off(const std::filesystem::path& path, std::string_view where) {
    return bad_input(std::format("{} is cut off: {}.", to_utf8(path), where),
                     "Its download or copy did not finish. Download it again.");
}

} // namespace

TensorMap read_safetensors(const std::filesystem::path& path) {
    const auto file = std::make_shared<const MappedFile>(path);
    const std::string_view content(reinterpret_cast<const char*>(file->bytes().data()), file->bytes().size());
    if (content.size() <= length_bytes || content[length_bytes] != '{')
        throw foreign_file(path, content);
    std::uint64_t header_bytes = 0;
    for (std::size_t i = 0; i < length_bytes; ++i)
        header_bytes |= std::to_integer<std::uint64_t>(file->bytes()[i]) << (8 * i);
    if (header_bytes > max_header_bytes)
        throw foreign_file(path, content);
    if (length_bytes + header_bytes > content.size())
        throw cut_off(path, std::format("it ends inside its header, after {} bytes", content.size()));

    json header = parse_json_object(content.substr(length_bytes, header_bytes), path);
    header.erase("__metadata__");
    const auto data = file->bytes().subspan(length_bytes + header_bytes);
    TensorMap tensors;
    std::size_t needed = 0;
    for (const auto& [name, description] : header.items()) {
        auto [tensor, begin, end] = read_entry(path, name, description);
        needed = std::max(needed, end);
        if (end <= data.size())
            tensor.bytes = data.subspan(begin, end - begin);
        tensor.file = file;
        tensors.emplace_hint(tensors.end(), name, std::move(tensor));
    }
    if (const std::size_t missing = needed - std::min(needed, data.size()); missing > 0)
        throw cut_off(path, std::format("the last {} bytes of {} are missing", missing, content.size() + missing));
    return tensors;
}

} // namespace tintype
