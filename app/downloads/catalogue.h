#pragma once

#include "app/downloads/offer.h"
#include "app/library/library.h"

#include <map>

namespace tintype {

/// The settings that suit a family or one of its few-step variants.
struct Workload {
    QString title;
    QString family; ///< As ModelInfo has it.
    QString shapes; ///< The published model that the worker plans with, as in "sd15".
    int side = 0;
    int steps = 0;
    double cfg = 0;
};

struct Catalogue {
    std::vector<Offer> sets;
    std::map<QString, Workload> workloads;
    /// The ids of sets that hold one model, the most exact first, by the id of that model.
    std::map<QString, QStringList> quantised;
    /// Text encoders and VAEs that any of their kind can stand in for, by SHA-256.
    std::map<QString, ModelInfo> shared_parts;
    QStringList first_choices; ///< The ids of sets or models that suit a newcomer, the best pictures first.

    /// In any letter case; null if there is none.
    const Offer* find(const QString& id) const;
    /// All the sets of a model, or the one set with that id.
    std::vector<const Offer*> quantisations(const QString& id) const;
    /// The id of the model that a set is a quantisation of; else its own.
    QString model_of(const Offer& set) const;
    /// Null if it is not known.
    const Workload* workload_of(const Offer& offer) const;
};

/// The installation's, unless TINTYPE_CATALOGUE names another file. Throws if it is damaged.
Catalogue read_catalogue();

/// The library's copy of a file: by its hash or, until that has been computed, by its name and size.
const LibraryEntry* library_copy(const Library& library, const RemoteFile& file);
/// The offer without the text encoders and the VAE that the library has already, in whatever quantisation.
Offer without_shared_parts(const Catalogue& catalogue, const Library& library, Offer offer);
/// Of the files that are left then, those that the library has no copy of.
qint64 bytes_lacking(const Catalogue& catalogue, const Library& library, const Offer& offer);
/// The library's copy of an offer's model, if it lacks none of them; else null.
const LibraryEntry* installed_copy(const Catalogue& catalogue, const Library& library, const Offer& offer);

} // namespace tintype
