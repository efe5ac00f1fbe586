#pragma once

#include "app/pictures/record.h"
#include "app/prompts/language_model.h"
#include "render/text/embedding_names.h"

#include <QCoreApplication>

namespace tintype {

/// How close a picture drawn again will come to the original, in short translated phrases. They quote a stranger's
/// file, so show them as plain text.
struct Verdict {
    QStringList same;      ///< "seed", "sampler"
    QStringList different; ///< "size: 500x500 becomes 504x504"
    QStringList missing;   ///< "the LoRA film-grain"

    bool exact() const { return different.isEmpty() && missing.isEmpty(); }

    Q_DECLARE_TR_FUNCTIONS(Verdict)
};

/// Compares what a picture says with the settings that it will be drawn with. All its parts count as missing.
Verdict judge(const PictureRecord& record, const Settings& settings, bool model_found,
              std::span<const PromptEmbedding> embeddings, const LanguageModel* language);

} // namespace tintype
