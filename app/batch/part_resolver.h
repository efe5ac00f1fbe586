#pragma once

#include "app/batch/model_finder.h"
#include "app/prompts/prompt_names.h"

namespace tintype {

/// Turns the parts that a batch's runs name into files that are known to fit. Throws bad_input for one that does not.
class PartResolver {
public:
    explicit PartResolver(ModelFinder& finder) : finder_(finder) {}

    /// The parts that were given by path or by name, and where none is given, those that were chosen for the model.
    void resolve_given(Run& run);
    /// Then the LoRAs and embeddings that its prompts name, once those have no choices left.
    void resolve_prompts(Run& run);

    void warn(const QString& warning);
    /// The first few, each once.
    const QStringList& warnings() const { return warnings_; }

private:
    /// What all the runs of one model share.
    struct ModelNotes {
        std::filesystem::path preview_decoder;
        std::vector<PromptEmbedding> embeddings; ///< Of several with one name, one that fits.
        std::vector<const LibraryEntry*> embedding_files;
        std::optional<EmbeddingNames> search;
    };

    const ModelNotes& notes_on(const LibraryEntry& model);
    std::filesystem::path take_part(Run& run, const LibraryEntry& model, const std::filesystem::path& typed,
                                    std::string_view kind);
    void add_lora(Run& run, const LibraryEntry& model, const LibraryEntry& file, double weight, double text_weight);
    void add_tags(Run& run, const LibraryEntry& model);
    void add_embeddings(Run& run, const LibraryEntry& model, const std::string& text);
    void warn_of_lineage(const LibraryEntry& adapter, const LibraryEntry& model);

    ModelFinder& finder_;
    std::map<const LibraryEntry*, ModelNotes> notes_;
    std::set<std::pair<const LibraryEntry*, const LibraryEntry*>> compared_;
    std::set<std::string> unknown_;
    QStringList warnings_;
};

} // namespace tintype
