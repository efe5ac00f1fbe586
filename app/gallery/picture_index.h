#pragma once

#include "app/gallery/gallery_entry.h"
#include "app/gallery/index_database.h"
#include "app/pictures/record.h"

#include <optional>

namespace tintype {

/// Enough to notice that a file has changed.
struct FileStamp {
    qint64 bytes = 0;
    qint64 modified = 0; ///< Milliseconds since 1970.

    bool operator==(const FileStamp&) const = default;
};

struct FoundPicture {
    QString path;
    FileStamp stamp;
    QString fingerprint;
    PictureRecord record;
    Marks marks;
};

/// What the picture files say, arranged for searching. It holds nothing that cannot be read again from them and from
/// the marks. One thread writes while others read, each through an object of its own. Every call may throw IndexError.
class PictureIndex {
public:
    using Access = IndexDatabase::Access;

    explicit PictureIndex(Access access);

    /// Newest first, and at most `limit` unless that is negative.
    PictureIds find(const GalleryFilter& filter, int limit = -1);
    /// Those of them that are still there, in the order given.
    GalleryEntries entries(std::span<const PictureId> ids);
    std::optional<GalleryEntry> entry(const QString& path);
    std::optional<GalleryEntry> entry_with(const QString& fingerprint);
    /// The newest of those whose origin has that SHA-256.
    PictureIds made_from(const QString& sha256, int limit);
    GalleryFacets facets();
    QStringList folders();
    /// By file name, for one folder without its subfolders.
    QHash<QString, FileStamp> stamps(const QString& folder);
    QStringList marked_fingerprints();
    /// Reads the whole file.
    bool is_sound();

    /// Replaces whatever the index has at these paths.
    void put(std::vector<FoundPicture> pictures);
    void remove(const QStringList& paths);
    void set_marks(const MarksByFingerprint& marks);

private:
    QStringList completions(const QString& start);
    void remove_one(const QString& path);

    IndexDatabase database_;
};

} // namespace tintype
