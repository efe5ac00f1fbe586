#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace tintype {

struct Merge {
    std::int32_t rank; ///< Lower ones go first.
    std::int32_t id;
};

using FindMerge = std::function<std::optional<Merge>(std::int32_t left, std::int32_t right)>;

/// Byte-pair encoding: joins neighbours among a word's tokens until none will join, and appends what is left.
void append_merged(std::span<const std::int32_t> word, const FindMerge& find_merge, std::vector<std::int32_t>& ids);

} // namespace tintype
