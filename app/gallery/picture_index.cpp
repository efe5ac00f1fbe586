#include "app/gallery/picture_index.h"

#include "app/gallery/search_words.h"

#include <QDateTime>
#include <QFileInfo>

#include <algorithm>
#include <limits>

namespace tintype {
namespace {

constexpr qsizetype caption_length = 300;
constexpr qsizetype indexed_prefix_length = 3;
constexpr qsizetype max_completions = 24;

// An id is the file's time above some bits of its path's hash. FTS5 answers in the order of ids, so a search needs
// neither a join nor a sort, and a span of days is a span of ids.
constexpr int hash_bits = 20;

PictureId first_id_at(qint64 milliseconds) {
    return std::clamp<qint64>(milliseconds, 0, (qint64(1) << (62 - hash_bits))) << hash_bits;
}

PictureId preferred_id(const FoundPicture& picture) {
    const std::size_t hash = qHash(picture.path, std::size_t(picture.stamp.bytes));
    return first_id_at(picture.stamp.modified) + PictureId(hash % (1 << hash_bits));
}

constexpr const char* index_layout[] = {
    "PRAGMA journal_mode = WAL",
    "PRAGMA synchronous = NORMAL",
    "CREATE TABLE IF NOT EXISTS pictures (id INTEGER PRIMARY KEY, folder TEXT, name TEXT, fingerprint TEXT, "
    "caption TEXT, bytes INTEGER, modified INTEGER, favourite INTEGER, tags TEXT, model TEXT)",
    "CREATE INDEX IF NOT EXISTS by_path ON pictures (folder, name, bytes, modified)",
    "CREATE INDEX IF NOT EXISTS by_fingerprint ON pictures (fingerprint)",
    "CREATE INDEX IF NOT EXISTS by_model ON pictures (model)",
    "CREATE INDEX IF NOT EXISTS marked ON pictures (tags, fingerprint) WHERE favourite OR tags <> ''",
    // search_words() has done the tokenizer's work; this one only splits at the spaces.
    "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (prompt, negative, model, name, facets, marks, "
    "tokenize = 'ascii', prefix = '1 2 3', columnsize = 0)",
    "CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, instance)",
};

GalleryEntry entry_of(const QSqlQuery& row) {
    const QString folder = row.value(1).toString();
    return {.id = row.value(0).toLongLong(),
            .path = folder + (folder.endsWith('/') ? "" : "/") + row.value(2).toString(),
            .fingerprint = row.value(3).toString(),
            .caption = row.value(4).toString(),
            .bytes = row.value(5).toLongLong(),
            .modified = row.value(6).toLongLong(),
            .marks = {row.value(7).toBool(), row.value(8).toString().split('\n', Qt::SkipEmptyParts)}};
}

QString mark_words(const Marks& marks) {
    QStringList words;
    if (marks.favourite)
        words << facet_word(Facet::favourite);
    for (const QString& tag : marks.tags)
        words << search_words(tag) << facet_word(Facet::tag, tag.toCaseFolded());
    return words.join(' ');
}

QString folder_words(const QString& folder) {
    const QString parent = QFileInfo(folder).path();
    return facet_word(Facet::folder, folder) + ' ' + (parent == folder ? QString() : folder_words(parent));
}

QString expression_of(const GalleryFilter& filter, const Completions& completions) {
    QStringList terms{search_expression(filter.text, completions)};
    if (filter.favourites)
        terms << facet_word(Facet::favourite);
    for (const auto& [facet, value] : {std::pair{Facet::model, filter.model},
                                       {Facet::tag, filter.tag.toCaseFolded()},
                                       {Facet::folder, filter.folder}})
        if (!value.isEmpty())
            terms << facet_word(facet, value);
    terms.removeAll("");
    return terms.join(" AND ");
}

} // namespace

PictureIndex::PictureIndex(Access access) : database_(access) {
    if (access == Access::write)
        for (const char* statement : index_layout)
            database_.run(statement);
}

PictureIds PictureIndex::find(const GalleryFilter& filter, int limit) {
    const auto start = [](QDate day) { return first_id_at(day.startOfDay().toMSecsSinceEpoch()); };
    const PictureId from = filter.first_day.isValid() ? start(filter.first_day) : 0;
    const PictureId to =
        filter.last_day.isValid() ? start(filter.last_day.addDays(1)) : std::numeric_limits<PictureId>::max();

    PictureIds ids;
    const auto take = [&](const QSqlQuery& row) { ids.push_back(row.value(0).toLongLong()); };
    if (const QString expression = expression_of(filter, std::bind_front(&PictureIndex::completions, this));
        expression.isEmpty())
        database_.run("SELECT id FROM pictures WHERE id >= ? AND id < ? ORDER BY id DESC LIMIT ?", {from, to, limit},
                      take);
    else
        database_.run("SELECT rowid FROM words WHERE words MATCH ? AND rowid >= ? AND rowid < ? "
                      "ORDER BY rowid DESC LIMIT ?",
                      {expression, from, to, limit}, take);
    return ids;
}

/// For a prefix that it has no index of, FTS5 reads every match before it gives the first. Whole words it streams.
QStringList PictureIndex::completions(const QString& start) {
    if (start.size() <= indexed_prefix_length || start.contains(' '))
        return {};
    QStringList words;
    while (words.size() <= max_completions) {
        const QString from = words.isEmpty() ? start : words.last() + ' ';
        const QString next = database_.column("SELECT term FROM vocabulary WHERE term >= ? LIMIT 1", {from}).value(0);
        if (!next.startsWith(start))
            return words;
        words << next;
    }
    return {};
}

GalleryEntries PictureIndex::entries(std::span<const PictureId> ids) {
    GalleryEntries found;
    database_.transaction([&] {
        for (const PictureId id : ids)
            database_.run("SELECT * FROM pictures WHERE id = ?", {id},
                          [&](const QSqlQuery& row) { found.push_back(entry_of(row)); });
    });
    return found;
}

std::optional<GalleryEntry> PictureIndex::entry(const QString& path) {
    const QFileInfo file(path);
    std::optional<GalleryEntry> found;
    database_.run("SELECT * FROM pictures WHERE folder = ? AND name = ?", {file.path(), file.fileName()},
                  [&](const QSqlQuery& row) { found = entry_of(row); });
    return found;
}

std::optional<GalleryEntry> PictureIndex::entry_with(const QString& fingerprint) {
    std::optional<GalleryEntry> found;
    if (!fingerprint.isEmpty())
        database_.run("SELECT * FROM pictures WHERE fingerprint = ? LIMIT 1", {fingerprint},
                      [&](const QSqlQuery& row) { found = entry_of(row); });
    return found;
}

PictureIds PictureIndex::made_from(const QString& sha256, int limit) {
    PictureIds ids;
    database_.run("SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?",
                  {facet_word(Facet::origin, sha256), limit},
                  [&](const QSqlQuery& row) { ids.push_back(row.value(0).toLongLong()); });
    return ids;
}

GalleryFacets PictureIndex::facets() {
    QStringList models = database_.column("SELECT DISTINCT model FROM pictures WHERE model > ''");
    models.sort(Qt::CaseInsensitive);
    const QStringList tags = database_.column("SELECT DISTINCT tags FROM pictures WHERE favourite OR tags <> ''");
    return {models, distinct_tags(tags.join('\n').split('\n'))};
}

QStringList PictureIndex::folders() {
    return database_.column("SELECT DISTINCT folder FROM pictures");
}

QHash<QString, FileStamp> PictureIndex::stamps(const QString& folder) {
    QHash<QString, FileStamp> found;
    database_.run("SELECT name, bytes, modified FROM pictures WHERE folder = ?", {folder}, [&](const QSqlQuery& row) {
        found.insert(row.value(0).toString(), {row.value(1).toLongLong(), row.value(2).toLongLong()});
    });
    return found;
}

QStringList PictureIndex::marked_fingerprints() {
    return database_.column("SELECT fingerprint FROM pictures WHERE favourite OR tags <> ''");
}

bool PictureIndex::is_sound() {
    database_.run("INSERT INTO words (words) VALUES ('integrity-check')");
    return database_.column("PRAGMA integrity_check(1)") == QStringList{"ok"};
}

void PictureIndex::put(std::vector<FoundPicture> pictures) {
    // FTS5 writes out all that it has gathered whenever an id is lower than the last.
    std::ranges::sort(pictures, {}, preferred_id);
    database_.transaction([&] {
        for (const FoundPicture& picture : pictures)
            remove_one(picture.path);
        for (const FoundPicture& picture : pictures) {
            PictureId id = preferred_id(picture);
            while (!database_.column("SELECT id FROM pictures WHERE id = ?", {id}).isEmpty())
                ++id;
            const QFileInfo file(picture.path);
            const QString prompt = picture.record.prompt.value_or("").simplified();
            const QString model = picture.record.model.value_or("");
            QString facets = folder_words(file.path()) + facet_word(Facet::model, model);
            if (const FileUse* origin = picture.record.origin(); origin && origin->hash)
                facets += ' ' + facet_word(Facet::origin, *origin->hash);
            database_.run("INSERT INTO pictures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          {id, file.path(), file.fileName(), picture.fingerprint,
                           prompt.isEmpty() ? file.fileName() : prompt.left(caption_length), picture.stamp.bytes,
                           picture.stamp.modified, picture.marks.favourite, picture.marks.tags.join('\n'), model});
            database_.run(
                "INSERT INTO words (rowid, prompt, negative, model, name, facets, marks) VALUES (?, ?, ?, ?, ?, ?, ?)",
                {id, search_words(prompt), search_words(picture.record.negative.value_or("")), search_words(model),
                 search_words(file.fileName()), facets, mark_words(picture.marks)});
        }
    });
}

void PictureIndex::remove(const QStringList& paths) {
    database_.transaction([&] {
        for (const QString& path : paths)
            remove_one(path);
    });
}

void PictureIndex::remove_one(const QString& path) {
    if (const std::optional known = entry(path)) {
        database_.run("DELETE FROM pictures WHERE id = ?", {known->id});
        database_.run("DELETE FROM words WHERE rowid = ?", {known->id});
    }
}

void PictureIndex::set_marks(const MarksByFingerprint& marks) {
    database_.transaction([&] {
        std::map<PictureId, Marks> changed;
        for (auto wanted = marks.begin(); wanted != marks.end(); ++wanted)
            database_.run("SELECT * FROM pictures WHERE fingerprint = ?", {wanted.key()}, [&](const QSqlQuery& row) {
                if (const GalleryEntry known = entry_of(row); known.marks != *wanted)
                    changed.emplace(known.id, *wanted);
            });
        for (const auto& [id, now] : changed)
            database_.run("UPDATE pictures SET favourite = ?, tags = ? WHERE id = ?",
                          {now.favourite, now.tags.join('\n'), id});
        for (const auto& [id, now] : changed)
            database_.run("UPDATE words SET marks = ? WHERE rowid = ?", {mark_words(now), id});
    });
}

} // namespace tintype
