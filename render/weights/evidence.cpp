#include "render/weights/evidence.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace tintype {
namespace {

int plain_letter(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '-' || c == ' ' ? '_' : c;
}

} // namespace

bool Evidence::mentions(std::string_view part) const {
    return !std::ranges::search(names, part, {}, plain_letter).empty();
}

bool Evidence::says(std::string_view word) const {
    for (std::string_view rest = names; const auto found = std::ranges::search(rest, word, {}, plain_letter);) {
        const auto digit = [](char c) { return c >= '0' && c <= '9'; };
        const bool in_number = digit(word.front()) && found.begin() != rest.begin() && digit(found.begin()[-1]);
        rest = {found.end(), rest.end()};
        if (!in_number && (rest.empty() || rest.front() < 'a' || rest.front() > 'z'))
            return true;
    }
    return false;
}

int Evidence::stated_steps() const {
    for (const int steps : {16, 12, 8, 4, 2, 1})
        if (says(std::format("{}step", steps)) || says(std::format("{}steps", steps)))
            return steps;
    return 0;
}

bool Evidence::scheduler_has(const char* key, const nlohmann::json& value) const {
    return checkpoint.scheduler->value(key, nlohmann::json()) == value;
}

} // namespace tintype
