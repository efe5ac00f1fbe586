#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace tintype {

std::string encode_utf8(char32_t code_point);

/// Composes (NFC), then lowers each character by itself. Throws bad_input if the text is not UTF-8.
std::string compose_and_lower(std::string_view text);

/// A regular expression over UTF-8 that never matches nothing. Any thread may use it.
class Pattern {
public:
    explicit Pattern(std::string_view expression);

    /// Every match, left to right. The text must be valid UTF-8.
    std::vector<std::string_view> find_all(std::string_view text) const;

private:
    std::shared_ptr<pcre2_real_code_8> code_;
};

} // namespace tintype
