#pragma once

#include "app/library/model_marks.h"
#include "app/library/published.h"
#include "app/preferences/preferences.h"

#include <QStringList>

#include <memory>
#include <vector>

namespace tintype {

/// A model file or folder, with what the files beside it and the user say of it.
struct LibraryEntry {
    ModelInfo info;    ///< Its defaults follow the lineage and the user's edits. The kind is empty if it is damaged.
    QString problem;   ///< Why it cannot be read; else empty.
    QString title;     ///< The publisher's name for it, where that is known.
    QString subfolder; ///< Within the folder that it was found in, as "styles/ink".
    std::uint64_t bytes = 0;
    QString sha256; ///< Empty until it has been computed.
    std::filesystem::path preview;
    QStringList triggers;
    double weight = 1; ///< That which suits a LoRA.
    QString lineage;   ///< A line of descent within its family, such as "pony"; empty for none.
    bool favourite = false;
    /// The VAE, text encoders and prediction that the user chose for a model, and those that the library gives it.
    ModelParts parts;
    std::vector<TextEncoderType> unfound_text_encoders; ///< Those that the library would give it, and has not.

    std::filesystem::path real_path; ///< With every link followed.
    QString tensor_sha256;           ///< Of a LoRA without its header, by which A1111 knows it.
    qint64 preview_modified_ms = 0;
    ModelDefaults own_defaults; ///< Those that the model itself suggests.
    Published published;
    ModelMarks marks;

    /// Takes the user's word over the publisher's, in every field that both can set.
    void apply(const ModelMarks& new_marks);
    /// Whether it can be chosen as the model: a checkpoint or a bare denoiser, though parts may be missing.
    bool is_model() const { return info.kind == "checkpoint" || info.kind == "denoiser"; }
};

/// Every known model at one moment. It never changes, so threads can share it.
class Library {
public:
    Library() = default;
    explicit Library(std::vector<LibraryEntry> entries);

    const std::vector<LibraryEntry>& entries() const { return entries_; }

    /// Null if it is not in the library.
    const LibraryEntry* at(const std::filesystem::path& path) const;
    /// The entry of any model file or folder, with the parts that it gets here. Throws as read_entry() does.
    LibraryEntry entry_for(const std::filesystem::path& path) const;
    /// Those of a kind with that name, in any letter case, with or without its extension and subfolder.
    /// "checkpoint" includes denoisers. A LoRA also answers to the name it was trained under, if no file has that name.
    std::vector<const LibraryEntry*> named(const QString& name, std::string_view kind) const;
    /// By the start of a hash as pictures record it. Null if there is none.
    const LibraryEntry* with_hash(const QString& hash) const;
    /// Those of a kind that can be used with the model: favourites and its own lineage first.
    std::vector<const LibraryEntry*> fitting(std::string_view kind, const ModelInfo& model) const;

private:
    std::vector<LibraryEntry> entries_;
};

using LibraryPtr = std::shared_ptr<const Library>;

/// Looks through the model folders, and reads only the files that have changed since the last look.
LibraryPtr read_library(const Preferences& preferences);

/// The entry of any model file or folder, in the library or not, without its subfolder and hashes. Throws bad_input if
/// it cannot be read.
LibraryEntry read_entry(const std::filesystem::path& path);

/// A sentence of warning if an adapter was made for another lineage than the model's; else empty.
QString lineage_warning(const LibraryEntry& adapter, const LibraryEntry& model);

} // namespace tintype
