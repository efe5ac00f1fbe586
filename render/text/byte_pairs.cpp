#include "render/text/byte_pairs.h"

#include "render/text/unicode.h"
#include "render/text/vocabulary_files.h"

#include <queue>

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

const BytePairs::Merge* BytePairs::find_merge(std::int32_t left, std::int32_t right) const {
    const auto found = merges_.find(pair_key(left, right));
    return found == merges_.end() ? nullptr : &found->second;
}

// A linked list of symbols and a heap of possible merges keep a long word at n log n.
void BytePairs::append(std::string_view word, std::vector<std::int32_t>& ids) const {
    constexpr std::int32_t absorbed = -1;
    struct Symbol {
        std::int32_t id;
        std::size_t previous, next; ///< Out of range at either end of the word.
    };
    std::vector<Symbol> symbols;
    symbols.reserve(word.size());
    for (std::size_t i = 0; i < word.size(); ++i)
        symbols.push_back({(i + 1 < word.size() ? bytes_ : last_bytes_)[std::uint8_t(word[i])], i - 1, i + 1});

    const auto merge_at = [&](std::size_t left) {
        const bool paired = left < symbols.size() && symbols[left].next < symbols.size();
        return paired ? find_merge(symbols[left].id, symbols[symbols[left].next].id) : nullptr;
    };
    using Candidate = std::pair<std::int32_t, std::size_t>; // Rank, then position.
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto offer = [&](std::size_t left) {
        if (const Merge* merge = merge_at(left))
            candidates.emplace(merge->rank, left);
    };
    for (std::size_t i = 0; i < symbols.size(); ++i)
        offer(i);

    while (!candidates.empty()) {
        const auto [rank, at] = candidates.top();
        candidates.pop();
        const Merge* merge = merge_at(at);
        if (merge == nullptr || merge->rank != rank)
            continue; // One of the pair has merged with something else since.
        Symbol& left = symbols[at];
        Symbol& right = symbols[left.next];
        left.id = merge->id;
        left.next = right.next;
        right.id = absorbed;
        if (left.next < symbols.size())
            symbols[left.next].previous = at;
        offer(left.previous);
        offer(at);
    }
    for (std::size_t i = 0; i < symbols.size(); i = symbols[i].next)
        ids.push_back(symbols[i].id);
}

} // namespace tintype
