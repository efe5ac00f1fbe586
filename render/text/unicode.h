#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace tintype {

std::string encode_utf8(char32_t code_point);

// These four throw bad_input if the text is not UTF-8.

/// NFC.
std::string compose(std::string_view text);
/// Composes, then lowers each character by itself.
std::string compose_and_lower(std::string_view text);
std::vector<std::string_view> characters_of(std::string_view text);
/// Each character with the marks and joiners that belong to it.
std::vector<std::string_view> graphemes_of(std::string_view text);

/// Lowers the letters whose lower case has as many bytes, so that places stay the same. Any bytes may be given.
std::string fold_case(std::string_view text);

/// Whether the first or the last character is a letter, a digit or an underscore. Any bytes may be asked about.
bool starts_in_word(std::string_view text);
bool ends_in_word(std::string_view text);

/// Where the character that holds the byte `at` starts, or the end of a shorter text.
std::size_t character_start(std::string_view text, std::size_t at);

/// A regular expression over UTF-8 that never matches nothing. Any thread may use it.
class Pattern {
public:
    /// Unicode's white space, to stand between square brackets.
    static constexpr std::string_view spaces = R"(\t-\r\x{85}\p{Z})";

    explicit Pattern(std::string_view expression);

    /// Every match, left to right. The text must be valid UTF-8.
    std::vector<std::string_view> find_all(std::string_view text) const;

private:
    std::shared_ptr<pcre2_real_code_8> code_;
};

} // namespace tintype
