#include "render/text/merging.h"

#include <queue>

namespace tintype {

// A linked list of symbols and a heap of possible merges keep a long word at n log n.
void append_merged(std::span<const std::int32_t> word, const FindMerge& find_merge, std::vector<std::int32_t>& ids) {
    constexpr std::int32_t absorbed = -1;
    struct Symbol {
        std::int32_t id;
        std::size_t previous, next; ///< Out of range at either end of the word.
    };
    std::vector<Symbol> symbols;
    symbols.reserve(word.size());
    for (std::size_t i = 0; i < word.size(); ++i)
        symbols.push_back({word[i], i - 1, i + 1});

    const auto merge_at = [&](std::size_t left) {
        const bool paired =
            left < symbols.size() && symbols[left].id != absorbed && symbols[left].next < symbols.size();
        return paired ? find_merge(symbols[left].id, symbols[symbols[left].next].id) : std::nullopt;
    };
    using Candidate = std::pair<std::int32_t, std::size_t>; // Rank, then position.
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto offer = [&](std::size_t left) {
        if (const std::optional merge = merge_at(left))
            candidates.emplace(merge->rank, left);
    };
    for (std::size_t i = 0; i < symbols.size(); ++i)
        offer(i);

    while (!candidates.empty()) {
        const auto [rank, at] = candidates.top();
        candidates.pop();
        const std::optional merge = merge_at(at);
        if (!merge || merge->rank != rank)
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
