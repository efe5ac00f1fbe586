#include "render/models/flow/qwen_reader.h"

namespace tintype::flow {

std::vector<std::int32_t> QwenReader::tokens_of(const std::string& prompt) const {
    std::vector<std::int32_t> tokens = tokenizer_.chat(prompt, manner_.thinking);
    tokens.resize(std::min<std::size_t>(tokens.size(), max_tokens));
    return tokens;
}

std::vector<Text> QwenReader::operator()(Residency& residency, std::span<const std::string> prompts,
                                         const std::stop_token& stop) const {
    std::vector<std::vector<std::int32_t>> tokens;
    for (const std::string& prompt : prompts)
        tokens.push_back(tokens_of(prompt));
    std::vector<Text> texts;
    for (std::vector<float>& states : encoder_(residency, tokens, manner_.padded ? max_tokens : 0, stop))
        texts.push_back({std::move(states)});
    return texts;
}

Reader::Rehearsal QwenReader::rehearse(DType dtype, const std::string& prompt) const {
    const std::size_t tokens = manner_.padded ? max_tokens : tokens_of(prompt).size();
    return {encoder_.graph(dtype, static_cast<int>(tokens)),
            {std::vector<float>(tokens * static_cast<std::size_t>(text_width()))}};
}

} // namespace tintype::flow
