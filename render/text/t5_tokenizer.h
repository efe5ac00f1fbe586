#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace tintype {

/// T5's unigram model, on the vocabulary that comes with Tintype. Immutable, so copies share that and any thread may
/// use it.
class T5Tokenizer {
public:
    T5Tokenizer();

    /// The ids of UTF-8 text, and the closing </s>.
    std::vector<std::int32_t> encode(std::string_view text) const;

    static constexpr std::int32_t padding() { return 0; }

private:
    struct Vocabulary;
    std::shared_ptr<const Vocabulary> vocabulary_;
};

} // namespace tintype
