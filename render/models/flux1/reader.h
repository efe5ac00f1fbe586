#pragma once

#include "render/models/clip/text_encoder.h"
#include "render/models/flow/reader.h"
#include "render/models/t5/text_encoder.h"
#include "render/text/clip_tokenizer.h"
#include "render/text/t5_tokenizer.h"

namespace tintype::flux1 {

/// T5 gives the text's tokens, and CLIP a summary of the first 75 of its own.
class Reader final : public flow::Reader {
public:
    static constexpr int max_length = 512;

    /// T5's texts are padded to `length`. Longer ones are padded or cut to `max_length`.
    Reader(ClipTokenizer clip_tokenizer, clip::TextEncoder clip, t5::TextEncoder t5, int length)
        : clip_tokenizer_(std::move(clip_tokenizer)), clip_(std::move(clip)), t5_(std::move(t5)), length_(length) {}

    int text_width() const override { return t5_.width(); }
    int pooled_width() const override { return clip_.config().width; }
    std::vector<flow::Text> operator()(Residency& residency, std::span<const std::string> prompts,
                                       const std::stop_token& stop) const override;
    /// CLIP does a four-hundredth of the work, and is left out.
    Rehearsal rehearse(DType dtype, const std::string& prompt) const override;

private:
    std::vector<float> summary(Residency& residency, const std::string& prompt, const std::stop_token& stop) const;

    ClipTokenizer clip_tokenizer_;
    T5Tokenizer t5_tokenizer_;
    clip::TextEncoder clip_;
    t5::TextEncoder t5_;
    int length_;
};

} // namespace tintype::flux1
