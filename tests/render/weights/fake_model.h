#pragma once

#include "tests/render/file_support.h"

#include <nlohmann/json.hpp>

#include <numeric>

namespace tintype::test {

struct Row {
    std::string name;
    std::vector<std::int64_t> shape;
    std::string dtype = "F32";
};

using Rows = std::vector<Row>;

inline std::int64_t elements(const std::vector<std::int64_t>& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

inline Rows operator+(Rows a, const Rows& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

inline Rows prefixed(std::string_view prefix, Rows rows) {
    for (Row& row : rows)
        row.name.insert(0, prefix);
    return rows;
}

/// A safetensors file's start: the header's length, then the header.
inline std::string framed(std::string_view header) {
    std::string bytes;
    for (int i = 0; i < 8; ++i)
        bytes += static_cast<char>(std::uint64_t{header.size()} >> (8 * i));
    return bytes + std::string(header);
}

/// The tensors are a hole in the file, so a model of any size takes no room.
inline std::filesystem::path write_model(const std::filesystem::path& path, const Rows& rows) {
    auto header = nlohmann::json::object();
    std::int64_t end = 0;
    for (const Row& row : rows) {
        const int bits = std::stoi(row.dtype.substr(row.dtype.find_first_of("123456789")));
        const std::int64_t begin = std::exchange(end, end + elements(row.shape) * bits / 8);
        header[row.name] = {{"dtype", row.dtype}, {"shape", row.shape}, {"data_offsets", {begin, end}}};
    }
    const std::string start = framed(header.dump());
    std::filesystem::resize_file(write_file(path, start), start.size() + static_cast<std::size_t>(end));
    return path;
}

} // namespace tintype::test
