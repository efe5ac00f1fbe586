#include "render/models/flux1/reader.h"

namespace tintype::flux1 {

// The state of the end token, without the projection that SDXL's has.
std::vector<float> Reader::summary(Residency& residency, const std::string& prompt, const std::stop_token& stop) const {
    std::vector<std::int32_t> tokens = clip_tokenizer_.encode(prompt);
    tokens.insert(tokens.begin(), clip_tokenizer_.start());
    const std::size_t end = std::min<std::size_t>(tokens.size(), ClipTokenizer::chunk_length - 1);
    tokens.resize(end);
    tokens.resize(ClipTokenizer::chunk_length, clip_tokenizer_.end());
    const clip::Encoded encoded = clip_.encode(residency, tokens, 1, stop);
    const std::span state = std::span(encoded.states).subspan(end * encoded.width, encoded.width);
    return {state.begin(), state.end()};
}

std::vector<flow::Text> Reader::operator()(Residency& residency, std::span<const std::string> prompts,
                                           const std::stop_token& stop) const {
    std::vector<flow::Text> texts;
    struct Group {
        std::vector<std::size_t> places;
        std::vector<language::Ids> tokens;
    };
    std::map<int, Group> by_length;
    for (const std::string& prompt : prompts) {
        language::Ids tokens = t5_tokenizer_.encode(prompt);
        Group& group = by_length[std::ssize(tokens) > length_ ? max_length : length_];
        group.places.push_back(texts.size());
        group.tokens.push_back(std::move(tokens));
        texts.push_back({.pooled = summary(residency, prompt, stop)});
    }
    for (const auto& [length, group] : by_length)
        for (auto place = group.places.begin(); language::Rows& states : t5_(residency, group.tokens, length, stop))
            texts[*place++].states = std::move(states);
    return texts;
}

flow::Reader::Rehearsal Reader::rehearse(DType dtype, const std::string& /*prompt*/) const {
    const auto zeros = [](int count) { return std::vector<float>(static_cast<std::size_t>(count)); };
    return {t5_.graph(dtype, length_), {zeros(length_ * text_width()), zeros(pooled_width())}};
}

} // namespace tintype::flux1
