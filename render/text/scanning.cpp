#include "render/text/scanning.h"

#include "render/text/unicode.h"

#include <algorithm>
#include <sstream>

namespace tintype {

std::size_t skip_over(std::string_view text, std::size_t at, std::string_view characters) {
    return std::min(text.find_first_not_of(characters, at), text.size());
}

bool has_word_at(std::string_view text, std::size_t at, std::string_view word) {
    return text[at] == word.front() && text.substr(at).starts_with(word) && !ends_in_word(text.substr(0, at)) &&
           !starts_in_word(text.substr(at + word.size()));
}

// Before macOS 26, Apple's std::from_chars reads only whole numbers.
std::optional<double> read_prompt_number(std::string_view text) {
    text.remove_prefix(skip_over(text, 0, prompt_spaces));
    const std::size_t end = skip_over(text, 0, "0123456789.eE+-");
    if (skip_over(text, end, prompt_spaces) != text.size())
        return std::nullopt;
    std::istringstream digits{std::string(text.substr(0, end))};
    digits.imbue(std::locale::classic());
    double number = 0;
    return digits >> number && digits.eof() ? std::optional(number) : std::nullopt;
}

std::optional<TextRange> numeric_tail(std::string_view text) {
    const std::size_t colon = text.find_last_not_of("0123456789.,+- ");
    if (colon == text.npos || text[colon] != ':' || text.find_first_of("0123456789.", colon) == text.npos)
        return std::nullopt;
    return TextRange{colon, text.size()};
}

} // namespace tintype
