#include "render/text/qwen_tokenizer.h"

#include "render/text/merging.h"
#include "render/text/pieces.h"
#include "render/text/unicode.h"

#include <array>
#include <format>
#include <utility>

namespace tintype {

struct QwenTokenizer::Vocabulary {
    static bool is_added(std::int32_t id) { return id >= padding(); }

    Vocabulary() {
        for (std::int32_t id = 0; std::cmp_less(id, bytes.size()); ++id) // They come first, in an order of their own.
            if (const std::string_view byte = pieces.text(id); byte.size() == 1)
                bytes[static_cast<std::uint8_t>(byte.front())] = id;
    }

    /// A piece's id is also its rank, so no list of merges is needed.
    std::optional<Merge> find_merge(std::int32_t left, std::int32_t right) const {
        const std::optional id = pieces.find(std::string(pieces.text(left)).append(pieces.text(right)));
        return id ? std::optional(Merge{*id, *id}) : std::nullopt;
    }

    void append(std::string_view plain, std::vector<std::int32_t>& ids) const {
        const std::string normal = compose(plain);
        for (const std::string_view word : words.find_all(normal)) {
            std::vector<std::int32_t> symbols;
            for (const char byte : word)
                symbols.push_back(bytes[static_cast<std::uint8_t>(byte)]);
            append_merged(symbols, std::bind_front(&Vocabulary::find_merge, this), ids);
        }
    }

    Pieces pieces{"qwen-pieces.bin", 151669};
    std::array<std::int32_t, 256> bytes{};
    // Contractions, letters with one character before them, single digits, punctuation, line ends, and spaces but
    // for the one that belongs to the next word.
    Pattern words{std::format(R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\pL\pN]?\pL+|\pN| ?[^{0}\pL\pN]+[\r\n]*)"
                              R"(|[{0}]*[\r\n]+|[{0}]+(?![^{0}])|[{0}]+)",
                              Pattern::spaces)};
};

QwenTokenizer::QwenTokenizer() : vocabulary_(std::make_shared<const Vocabulary>()) {}

std::vector<std::int32_t> QwenTokenizer::encode(std::string_view text) const {
    return vocabulary_->pieces.encode(text, Vocabulary::is_added,
                                      std::bind_front(&Vocabulary::append, vocabulary_.get()));
}

std::vector<std::int32_t> QwenTokenizer::chat(std::string_view message, bool thinking) const {
    return encode(std::format("<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n{}", message,
                              thinking ? "" : "<think>\n\n</think>\n\n"));
}

} // namespace tintype
