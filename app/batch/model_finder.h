#pragma once

#include "app/jobs/job.h"
#include "app/library/library.h"
#include "render/weights/checkpoint.h"

#include <map>
#include <set>

namespace tintype {

/// Looks up the models and parts that batches name, and checks that they fit together, each only once. It reads files,
/// and is for one thread at a time. What it returns lasts as long as it does.
class ModelFinder {
public:
    /// Unless it is given a library that has been filled, it reads one when that is first needed.
    explicit ModelFinder(Preferences preferences, LibraryPtr library = {});

    const Preferences& preferences() const { return preferences_; }
    const LibraryPtr& library();

    // These throw bad_input, saying what is wrong, for a file that cannot be read or does not fit.

    /// Of any file, in the library or not.
    const LibraryEntry& entry(const std::filesystem::path& path);
    /// By its path or its name. It may lack parts.
    const LibraryEntry& model(const QString& typed);
    /// Gives the run that model.
    void assign(Run& run, const QString& typed);
    /// Any part of that kind, by its path or its name. A path may also be that of a model that lends its parts.
    const LibraryEntry& part(const QString& typed, std::string_view kind, const LibraryEntry& model);
    /// Null if the library has none of that name. Of several, the one that fits the model; it must be the only one.
    const LibraryEntry* named(const QString& name, std::string_view kind, const LibraryEntry& model);

    /// If the model still lacks something with these parts, the error names the library's files that would do.
    void require_whole(const LibraryEntry& model, const ModelParts& parts);
    LoraReport fit_lora(const LibraryEntry& lora, const LibraryEntry& model, const ModelParts& parts);

    /// Why an embedding cannot be used with the model; empty if it can.
    const QString& embedding_misfit(const LibraryEntry& embedding, const LibraryEntry& model, const ModelParts& parts);

private:
    using Paths = std::vector<std::filesystem::path>;
    using Lookup = std::tuple<QString, std::string, const LibraryEntry*>;        ///< A name, a kind and a model.
    using Pairing = std::tuple<const LibraryEntry*, const LibraryEntry*, Paths>; ///< An adapter, a model, its encoders.

    const Checkpoint& checkpoint(const LibraryEntry& model, const ModelParts& parts);
    Error unknown_part(const QString& typed, std::string_view kind);

    Preferences preferences_;
    LibraryPtr library_;
    std::map<std::filesystem::path, LibraryEntry> entries_;
    std::map<QString, const LibraryEntry*> models_;
    std::map<Lookup, const LibraryEntry*> parts_;
    std::map<Lookup, const LibraryEntry*> names_;
    std::set<std::tuple<const LibraryEntry*, std::filesystem::path, Paths>> whole_;
    std::map<Pairing, LoraReport> fits_;
    std::map<Pairing, QString> misfits_;
    /// The last one opened: a batch of hundreds of models must not keep them all mapped.
    std::optional<std::tuple<const LibraryEntry*, Paths, Checkpoint>> open_;
};

} // namespace tintype
