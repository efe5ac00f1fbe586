#include "render/text/byte_pairs.h"

#include "render/text/unicode.h"
#include "render/text/vocabulary_files.h"

namespace tintype {
namespace {

std::uint64_t pair_key(std::int32_t left, std::int32_t right) {
    return std::uint64_t{static_cast<std::uint32_t>(left)} << 32 | static_cast<std::uint32_t>(right);
}

// The files spell a byte as its Latin-1 character if that is visible, and the others as U+0100 onwards.
bool is_visible(char32_t byte) {
    return (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
}

} // namespace

BytePairs::BytePairs(const std::filesystem::path& folder) {
    const TokenIds ids(folder / "vocab.json");
    start_ = ids.at(std::string(start_text));
    end_ = ids.at(std::string(end_text));
    for (char32_t byte = 0, stand_in = 0x100; byte < bytes_.size(); ++byte) {
        const std::string spelling = encode_utf8(is_visible(byte) ? byte : stand_in++);
        bytes_[byte] = ids.at(spelling);
        last_bytes_[byte] = ids.at(spelling + "</w>");
    }
    const std::vector<MergeRule> rules = read_merges(folder / "merges.txt", ids);
    merges_.reserve(rules.size());
    for (std::int32_t rank = 0; const MergeRule& rule : rules)
        merges_.emplace(pair_key(rule.left, rule.right), Merge{rank++, rule.merged});
}

std::optional<Merge> BytePairs::find_merge(std::int32_t left, std::int32_t right) const {
    const auto found = merges_.find(pair_key(left, right));
    return found == merges_.end() ? std::nullopt : std::optional(found->second);
}

void BytePairs::append(std::string_view word, std::vector<std::int32_t>& ids) const {
    std::vector<std::int32_t> symbols(word.size());
    for (std::size_t i = 0; i < word.size(); ++i)
        symbols[i] = (i + 1 < word.size() ? bytes_ : last_bytes_)[std::uint8_t(word[i])];
    append_merged(symbols, std::bind_front(&BytePairs::find_merge, this), ids);
}

} // namespace tintype
