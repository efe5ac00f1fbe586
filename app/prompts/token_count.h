#pragma once

#include "app/prompts/prompt_names.h"
#include "render/text/clip_tokenizer.h"

#include <QString>

namespace tintype {

struct TokenCount {
    QString label;   ///< "31/75", "80/150", "43/512" or "too long"; empty if a choice cannot be made.
    QString problem; ///< Why the prompt cannot be drawn whole and what to do, if so.
};

/// Counts as the engine does: the first combination of any choices, and of that the longest scheduled text.
/// The tokenizer serves unless the names have a language model.
/// It reads wildcard files and embeddings, so the window calls it in the background.
TokenCount count_tokens(const ClipTokenizer& tokenizer, const QString& text, std::string_view weighting, int steps,
                        const PromptNames& names = {});

} // namespace tintype
