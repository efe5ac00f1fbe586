#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace tintype {

/// Qwen3's byte-pair encoding, on the vocabulary that comes with Tintype. Immutable, so copies share that and any
/// thread may use it.
class QwenTokenizer {
public:
    QwenTokenizer();

    /// The ids of UTF-8 text, with none added.
    std::vector<std::int32_t> encode(std::string_view text) const;
    /// Those of a chat in which the user has sent this one message, up to where the answer starts.
    std::vector<std::int32_t> chat(std::string_view message, bool thinking) const;

    static constexpr std::int32_t padding() { return 151643; }

private:
    struct Vocabulary;
    std::shared_ptr<const Vocabulary> vocabulary_;
};

} // namespace tintype
