#pragma once

#include "app/gallery/gallery_entry.h"

namespace tintype {

/// A picture's place among those that were made from each other.
struct PictureLineage {
    struct Relative {
        QString name;
        QString path;     ///< Of its file in the gallery, or else of its kept copy. Empty if it has neither.
        PictureId id = 0; ///< 0 unless it is in the gallery.
        QString work;     ///< What made it, or made the next from it: "inpainted".
    };

    std::vector<Relative> ancestors; ///< Its parent first.
    std::vector<Relative> children;  ///< Newest first.
};

/// Reads the index and the files. A few dozen relatives are the most that it gives.
PictureLineage lineage_of(const QString& path);

} // namespace tintype
