#pragma once

#include "app/library/library.h"
#include "app/prompts/language_model.h"
#include "render/text/embedding_names.h"

#include <QSet>

namespace tintype {

/// The LoRAs and embeddings that prompts for one model can name, and what reads those prompts.
struct PromptNames {
    PromptNames() = default;
    PromptNames(LibraryPtr known, const ModelInfo& model);

    /// Unless there is one of its name already.
    void add_embedding(const LibraryEntry& entry);
    /// Whether the library has one of that name, for any model.
    bool has_lora(const QString& name) const;

    LibraryPtr library; ///< Null while it is not known.
    const LanguageModel* language = nullptr;
    std::vector<const LibraryEntry*> loras;
    std::vector<PromptEmbedding> embeddings; ///< Each as one vector, since only its file tells how many it has.
    std::vector<const LibraryEntry*> embedding_files; ///< One for each of those.

private:
    QSet<QString> folded_loras_;
    QSet<QString> folded_embeddings_;
};

/// The shortest text that names this entry and no other: its name, if need be after its subfolder.
QString distinct_name(const LibraryEntry& entry, const Library& library);

/// " Did you mean ...?" if an entry of that kind has nearly that name; else empty.
QString suggestion_for(const QString& name, std::string_view kind, const Library& library);

/// The warning for a tag that names no LoRA.
QString unknown_lora(const QString& name, const Library& library);

} // namespace tintype
