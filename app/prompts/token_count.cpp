#include "app/prompts/token_count.h"

#include "app/batch/prompt_template.h"
#include "app/support/text.h"
#include "render/adapters/embedding.h"
#include "render/pipeline/settings.h"
#include "render/text/prompt_tokens.h"

#include <QCoreApplication>

namespace tintype {

TokenCount count_tokens(const ClipTokenizer& tokenizer, const QString& text, std::string_view weighting, int steps,
                        const PromptNames& names) {
    const QString too_long = QCoreApplication::translate("TokenCount", "too long");
    if (std::cmp_greater(text.toUtf8().size(), Settings::max_prompt_bytes))
        return {too_long,
                QCoreApplication::translate(
                    "TokenCount", "A prompt can have %L1 bytes. Shorten this one to a description of the picture.")
                    .arg(Settings::max_prompt_bytes)};

    TokenCount count;
    try {
        const Phrase phrase = TemplateReader().read(text, weighting);
        const std::string first = phrase.count() == countless ? phrase.draw(0) : phrase.combination(0);
        if (names.language) {
            const std::size_t tokens =
                names.language->count_tokens(Prompt(first, rules_for(weighting, names.language)).text_at(1, 1));
            return {QString("%1/%2").arg(tokens).arg(LanguageModel::max_tokens), cut_warning(tokens)};
        }
        std::vector<PromptEmbedding> embeddings;
        const Prompt prompt(first, weighting_named(weighting), names.embeddings);
        for (const std::size_t used : prompt.used_embeddings())
            embeddings.push_back(
                {names.embeddings[used].name, embedding_vectors(names.embedding_files[used]->info.path)});
        count.label = too_long; // Whatever is refused from here on is past a limit.
        const PromptTokens tokens(tokenizer, Prompt(first, weighting_named(weighting), embeddings), steps);
        count.label = QString("%1/%2").arg(tokens.count).arg(tokens.chunks_per_text() * ClipTokenizer::chunk_tokens);
    } catch (const Error& error) {
        count.problem = to_qt(with_fix(error)).simplified();
    }
    return count;
}

} // namespace tintype
