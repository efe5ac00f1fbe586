#pragma once

#include "render/text/merging.h"

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tintype {

/// Turns one word into tokens by merging its bytes, as CLIP's vocab.json and merges.txt direct.
class BytePairs {
public:
    static constexpr std::string_view start_text = "<|startoftext|>";
    static constexpr std::string_view end_text = "<|endoftext|>";

    /// Throws bad_input, naming the file, if either is missing or damaged.
    explicit BytePairs(const std::filesystem::path& folder);

    void append(std::string_view word, std::vector<std::int32_t>& ids) const;

    std::int32_t start() const { return start_; }
    std::int32_t end() const { return end_; }
    /// A comma that is a word by itself.
    std::int32_t comma() const { return last_bytes_[',']; }

private:
    std::optional<Merge> find_merge(std::int32_t left, std::int32_t right) const;

    std::array<std::int32_t, 256> bytes_;
    std::array<std::int32_t, 256> last_bytes_; ///< A word's last byte has tokens of its own.
    std::unordered_map<std::uint64_t, Merge> merges_;
    std::int32_t start_;
    std::int32_t end_;
};

} // namespace tintype
