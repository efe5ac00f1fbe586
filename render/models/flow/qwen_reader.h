#pragma once

#include "render/models/flow/reader.h"
#include "render/models/qwen/text_encoder.h"
#include "render/text/qwen_tokenizer.h"

namespace tintype::flow {

/// Puts a prompt to Qwen3 as a chat message, and takes the states of some of its layers.
class QwenReader final : public Reader {
public:
    static constexpr int max_tokens = 512;

    struct Manner {
        std::vector<int> taps; ///< After how many layers each is taken.
        bool thinking;         ///< Whether the template leaves the model room to think.
        bool padded;           ///< To `max_tokens`.
    };

    QwenReader(nn::Source& source, const qwen::Config& config, const Manner& manner)
        : encoder_(source, config, manner.taps), manner_(manner) {}

    int text_width() const override { return encoder_.width(); }
    std::vector<Text> operator()(Residency& residency, std::span<const std::string> prompts,
                                 const std::stop_token& stop) const override;
    Rehearsal rehearse(DType dtype, const std::string& prompt) const override;

private:
    std::vector<std::int32_t> tokens_of(const std::string& prompt) const;

    QwenTokenizer tokenizer_;
    qwen::TextEncoder encoder_;
    Manner manner_;
};

} // namespace tintype::flow
