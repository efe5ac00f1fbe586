#include "render/text/unicode.h"

#include "backends/platform/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <utf8proc.h>

#include <cstdlib>
#include <format>

namespace tintype {
namespace {

const std::uint8_t* code_units(std::string_view text) {
    return reinterpret_cast<const std::uint8_t*>(text.empty() ? "" : text.data());
}

[[noreturn]] void refuse_encoding() {
    throw bad_input("The prompt is not valid UTF-8.", "Save or type it as UTF-8 text.");
}

utf8proc_int32_t code_point_of(std::string_view character) {
    utf8proc_int32_t code_point = 0;
    utf8proc_iterate(code_units(character), std::ssize(character), &code_point);
    return code_point;
}

} // namespace

std::string encode_utf8(char32_t code_point) {
    utf8proc_uint8_t bytes[4];
    return {bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes)};
}

std::string compose(std::string_view text) {
    utf8proc_uint8_t* composed = nullptr;
    const auto length = utf8proc_map(code_units(text), std::ssize(text), &composed,
                                     static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(composed, std::free);
    if (length == UTF8PROC_ERROR_INVALIDUTF8)
        refuse_encoding();
    if (length < 0)
        throw failure(std::format("Cannot normalise the prompt: {}", utf8proc_errmsg(length)));
    return {composed, composed + length};
}

std::string compose_and_lower(std::string_view text) {
    const std::string composed = compose(text);
    std::string lower;
    for (const std::string_view bytes : characters_of(composed)) {
        const utf8proc_int32_t character = code_point_of(bytes);
        lower += encode_utf8(static_cast<char32_t>(utf8proc_tolower(character)));
        if (character == U'\u0130') // The dotted capital I is the one letter whose lower case is two characters.
            lower += encode_utf8(U'\u0307');
    }
    return lower;
}

std::vector<std::string_view> characters_of(std::string_view text) {
    std::vector<std::string_view> characters;
    for (; !text.empty(); text.remove_prefix(characters.back().size())) {
        utf8proc_int32_t character = 0;
        const auto length = utf8proc_iterate(code_units(text), std::ssize(text), &character);
        if (length <= 0)
            refuse_encoding();
        characters.push_back(text.substr(0, static_cast<std::size_t>(length)));
    }
    return characters;
}

std::vector<std::string_view> graphemes_of(std::string_view text) {
    std::vector<std::string_view> graphemes;
    utf8proc_int32_t previous = 0, state = 0;
    for (const std::string_view character : characters_of(text)) {
        const utf8proc_int32_t next = code_point_of(character);
        if (graphemes.empty() || utf8proc_grapheme_break_stateful(previous, next, &state))
            graphemes.push_back(character);
        else
            graphemes.back() = {graphemes.back().begin(), graphemes.back().end() + character.size()};
        previous = next;
    }
    return graphemes;
}

std::string fold_case(std::string_view text) {
    std::string folded(text);
    for (std::size_t at = 0; at < text.size(); ++at) {
        utf8proc_int32_t character = 0;
        const auto length = utf8proc_iterate(code_units(text) + at, std::ssize(text.substr(at)), &character);
        if (length <= 0)
            continue;
        const std::string lower = encode_utf8(static_cast<char32_t>(utf8proc_tolower(character)));
        if (std::ssize(lower) == length)
            folded.replace(at, lower.size(), lower);
    }
    return folded;
}

bool starts_in_word(std::string_view text) {
    utf8proc_int32_t character = 0;
    if (utf8proc_iterate(code_units(text), std::ssize(text), &character) <= 0)
        return false;
    const char category = *utf8proc_category_string(character);
    return category == 'L' || category == 'N' || character == '_';
}

bool ends_in_word(std::string_view text) {
    return !text.empty() && starts_in_word(text.substr(character_start(text, text.size() - 1)));
}

std::size_t character_start(std::string_view text, std::size_t at) {
    if (at >= text.size())
        return text.size();
    while (at > 0 && (code_units(text)[at] & 0xC0) == 0x80)
        --at;
    return at;
}

Pattern::Pattern(std::string_view expression) {
    int error = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(code_units(expression), expression.size(), PCRE2_UTF, &error, &offset, nullptr),
                pcre2_code_free);
    if (!code_)
        throw failure(std::format("PCRE2 cannot compile {} (error {} at {}).", expression, error, offset));
}

std::vector<std::string_view> Pattern::find_all(std::string_view text) const {
    const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(pcre2_match_data_create(1, nullptr),
                                                                               pcre2_match_data_free);
    std::vector<std::string_view> found;
    for (std::size_t at = 0; at < text.size();) {
        // Checking the encoding would read all the remaining text again for every match.
        const int result =
            pcre2_match(code_.get(), code_units(text), text.size(), at, PCRE2_NO_UTF_CHECK, match.get(), nullptr);
        if (result == PCRE2_ERROR_NOMATCH)
            break;
        if (result < 0)
            throw failure(std::format("PCRE2 cannot split the prompt (error {}).", result));
        const PCRE2_SIZE* range = pcre2_get_ovector_pointer(match.get());
        found.push_back(text.substr(range[0], range[1] - range[0]));
        at = range[1];
    }
    return found;
}

} // namespace tintype
