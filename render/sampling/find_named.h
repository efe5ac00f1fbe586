#pragma once

#include "backends/platform/error.h"

#include <algorithm>
#include <format>
#include <span>
#include <string>
#include <string_view>

namespace tintype {

inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return std::ranges::equal(a, b, {}, lower, lower);
}

/// The row with this name or label, in any letter case. Throws bad_input listing the choices.
template <typename Row>
const Row& find_named(std::span<const Row> rows, std::string_view noun, std::string_view name) {
    std::string choices;
    for (const Row& row : rows) {
        if (equal_ignoring_case(name, row.name) || equal_ignoring_case(name, row.label))
            return row;
        choices += std::format("{}{}", choices.empty() ? "" : ", ", row.name);
    }
    throw bad_input(std::format("There is no {} called \"{}\".", noun, name),
                    std::format("Choose one of: {}.", choices));
}

} // namespace tintype
