#include "render/text/t5_tokenizer.h"

#include "render/text/pieces.h"
#include "render/text/unicode.h"

#include <algorithm>
#include <cstring>
#include <format>
#include <limits>

namespace tintype {

struct T5Tokenizer::Vocabulary {
    static constexpr std::size_t size = 32100;
    static constexpr std::int32_t end = 1, unknown = 2, first_extra = 32000;
    static constexpr double unknown_penalty = 10; ///< Below the rarest piece.

    static bool is_added(std::int32_t id) { return id <= unknown || id >= first_extra; }

    Vocabulary() {
        const StringFile stored("t5-scores.bin", size);
        for (std::size_t id = 0; id < size; ++id)
            std::memcpy(&scores[id], stored.strings()[id].data(), std::min(sizeof(float), stored.strings()[id].size()));
        unknown_score = std::ranges::min(scores) - unknown_penalty;
        const std::vector<std::string_view>& pairs = replacement_file.strings();
        for (std::size_t i = 0; i < pairs.size(); i += 2)
            replacements.emplace(pairs[i], pairs[i + 1]);
    }

    /// That of the shortest start of the text that has one.
    std::optional<std::string_view> replacement_of(std::string_view text) const {
        for (std::size_t length = 1; length <= text.size(); ++length)
            if (const auto found = replacements.find(text.substr(0, length)); found != replacements.end())
                return found->second;
        return std::nullopt;
    }

    /// Nearly NFKC. As in transformers, a short grapheme is replaced whole, and a longer one character by character.
    std::string normalised(std::string_view text) const {
        constexpr std::size_t longest_whole = 5;
        std::string normal;
        for (const std::string_view grapheme : graphemes_of(text)) {
            if (const auto whole = grapheme.size() <= longest_whole ? replacement_of(grapheme) : std::nullopt)
                normal += *whole;
            else
                for (const std::string_view character : characters_of(grapheme))
                    normal += replacement_of(character).value_or(character);
        }
        return normal;
    }

    /// Viterbi: the pieces whose scores have the highest sum. A run of characters that no piece spells is one token.
    void append_word(std::string_view word, std::vector<std::int32_t>& ids) const {
        struct Path {
            double score = -std::numeric_limits<double>::infinity();
            std::size_t from = 0;
            std::int32_t id = unknown;
        };
        std::vector<Path> best(word.size() + 1); // By the byte at which they end.
        best.front().score = 0;
        for (std::size_t at = 0; const std::string_view character : characters_of(word)) {
            const auto offer = [&](std::size_t length, std::int32_t id, double score) {
                if (best[at].score + score > best[at + length].score)
                    best[at + length] = {best[at].score + score, at, id};
            };
            for (std::size_t length = character.size(); length <= std::min(pieces.longest(), word.size() - at);
                 ++length)
                if (const std::optional id = pieces.find(word.substr(at, length)))
                    offer(length, *id, scores[static_cast<std::size_t>(*id)]);
            if (!pieces.find(character))
                offer(character.size(), unknown, unknown_score);
            at += character.size();
        }
        std::vector<std::int32_t> backwards;
        for (std::size_t at = word.size(); at > 0; at = best[at].from)
            if (best[at].id != unknown || backwards.empty() || backwards.back() != unknown)
                backwards.push_back(best[at].id);
        ids.insert(ids.end(), backwards.rbegin(), backwards.rend());
    }

    void append(std::string_view plain, std::vector<std::int32_t>& ids) const {
        const std::string normal = normalised(plain), word_start = encode_utf8(U'\u2581');
        for (const std::string_view word : words.find_all(normal))
            append_word(std::string(word_start).append(word), ids);
    }

    Pieces pieces{"t5-pieces.bin", size};
    std::vector<float> scores = std::vector<float>(size); ///< Logarithms of probabilities.
    double unknown_score;
    StringFile replacement_file{"t5-replacements.bin", std::size_t{2} * 7563};
    std::unordered_map<std::string_view, std::string_view> replacements;
    Pattern words{std::format("[^{}]+", Pattern::spaces)};
};

T5Tokenizer::T5Tokenizer() : vocabulary_(std::make_shared<const Vocabulary>()) {}

std::vector<std::int32_t> T5Tokenizer::encode(std::string_view text) const {
    std::vector<std::int32_t> ids =
        vocabulary_->pieces.encode(text, Vocabulary::is_added, std::bind_front(&Vocabulary::append, vocabulary_.get()));
    ids.push_back(Vocabulary::end);
    return ids;
}

} // namespace tintype
