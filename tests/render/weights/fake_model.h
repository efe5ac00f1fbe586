#pragma once

#include "tests/render/file_support.h"

#include <nlohmann/json.hpp>

#include <map>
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

/// The same as GGUF. Besides the plain types it knows Q8_0, Q4_K and Q6_K.
inline std::filesystem::path write_gguf(const std::filesystem::path& path, const Rows& rows) {
    const std::map<std::string, std::pair<std::uint32_t, std::int64_t>> types{// The code, and the bytes of 256 values.
                                                                              {"F32", {0, 1024}},  {"F16", {1, 512}},
                                                                              {"BF16", {30, 512}}, {"Q8_0", {8, 272}},
                                                                              {"Q4_K", {12, 144}}, {"Q6_K", {14, 210}}};
    const auto little = [](auto number) { return std::string(reinterpret_cast<const char*>(&number), sizeof number); };
    const auto aligned = [](std::uint64_t bytes) { return (bytes + 31) / 32 * 32; };
    std::string header = "GGUF" + little(3U) + little(std::uint64_t{rows.size()}) + little(std::uint64_t{0});
    std::uint64_t end = 0;
    for (const Row& row : rows) {
        header +=
            little(std::uint64_t{row.name.size()}) + row.name + little(static_cast<std::uint32_t>(row.shape.size()));
        for (auto extent = row.shape.rbegin(); extent != row.shape.rend(); ++extent)
            header += little(*extent);
        const auto [code, bytes] = types.at(row.dtype);
        header += little(code) + little(end);
        end += aligned(static_cast<std::uint64_t>(elements(row.shape) * bytes / 256));
    }
    std::filesystem::resize_file(write_file(path, header), aligned(header.size()) + end);
    return path;
}

} // namespace tintype::test
