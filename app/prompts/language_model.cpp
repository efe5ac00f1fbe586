#include "app/prompts/language_model.h"

#include "render/text/qwen_tokenizer.h"
#include "render/text/t5_tokenizer.h"
#include "render/weights/layout.h"

#include <QCoreApplication>

namespace tintype {
namespace {

constexpr LanguageModel language_models[] = {
    {"qwen3",
     [](std::string_view text) {
         static const QwenTokenizer tokenizer;
         return tokenizer.chat(text, false).size(); // The longer of its two templates, by four tokens.
     }},
    {"t5",
     [](std::string_view text) {
         static const T5Tokenizer tokenizer;
         return tokenizer.encode(text).size();
     }},
};

} // namespace

const LanguageModel* language_model_of(std::string_view family) {
    if (const Layout::Transformer* transformer = transformer_of(family))
        for (const LanguageModel& model : language_models)
            if (std::ranges::count(transformer->text, model.network, &Layout::TextInput::network) > 0)
                return &model;
    return nullptr;
}

Weighting rules_for(std::string_view weighting, const LanguageModel* language) {
    const Weighting named = weighting_named(weighting);
    return language != nullptr && named != Weighting::plain ? Weighting::tags_only : named;
}

QString cut_warning(std::size_t tokens) {
    if (tokens <= LanguageModel::max_tokens)
        return {};
    return QCoreApplication::translate(
               "LanguageModel", "This model reads %1 tokens, so the end of a prompt of %2 is left out. Shorten it.")
        .arg(LanguageModel::max_tokens)
        .arg(tokens);
}

} // namespace tintype
