#pragma once

#include "render/weights/checkpoint.h"

#include <span>
#include <string_view>

namespace tintype {

struct NameRule {
    std::string_view from;
    std::string_view to;
};

/// Collects tensors by how their names start, then respells what follows.
class Renamer {
public:
    Renamer(const TensorMap& source, std::string_view prefix, std::span<const NameRule> spellings = {})
        : source_(source), prefix_(prefix), spellings_(spellings) {}

    bool has(std::string_view start) const {
        const std::string whole = prefix_ + std::string(start);
        const auto first = source_.lower_bound(whole);
        return first != source_.end() && first->first.starts_with(whole);
    }

    /// Returns whether any name starts with `from`.
    bool take(std::string_view from, std::string_view to) {
        const std::string whole = prefix_ + std::string(from);
        for (auto it = source_.lower_bound(whole); it != source_.end() && it->first.starts_with(whole); ++it) {
            std::string name = std::string(to) + it->first.substr(whole.size());
            for (const NameRule& rule : spellings_)
                if (const std::size_t at = name.find(rule.from); at != name.npos)
                    name.replace(at, rule.from.size(), rule.to);
            taken_.emplace(std::move(name), it->second);
        }
        return has(from);
    }

    void keep(std::initializer_list<std::string_view> starts) {
        for (const std::string_view start : starts)
            take(start, start);
    }

    TensorMap result() && { return std::move(taken_); }

private:
    const TensorMap& source_;
    std::string prefix_;
    std::span<const NameRule> spellings_;
    TensorMap taken_;
};

} // namespace tintype
