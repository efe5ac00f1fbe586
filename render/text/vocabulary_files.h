#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

namespace tintype {

/// A vocab.json. Everything here throws bad_input, naming the file, if it is missing or damaged.
class TokenIds {
public:
    explicit TokenIds(const std::filesystem::path& file);

    std::int32_t at(const std::string& token) const;
    /// -1 if there is no such token.
    std::int32_t find(const std::string& token) const;
    std::size_t size() const { return ids_.size(); }

private:
    std::filesystem::path file_;
    std::unordered_map<std::string, std::int32_t> ids_;
};

struct MergeRule {
    std::int32_t left;
    std::int32_t right;
    std::int32_t merged;
};

/// The lines of a merges.txt, in order.
std::vector<MergeRule> read_merges(const std::filesystem::path& file, const TokenIds& ids);

} // namespace tintype
