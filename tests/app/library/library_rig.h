#pragma once

#include "app/library/model_library.h"
#include "app/support/text.h"
#include "tests/app/library/made_up_models.h"

#include <QDirIterator>
#include <QTest>

namespace tintype::test {

/// Each entry but the starter, as "subfolder/name:kind".
inline QStringList listed(const Library& library) {
    QStringList lines;
    for (const LibraryEntry& entry : std::span(library.entries()).subspan(1))
        lines << (entry.subfolder.isEmpty() ? "" : entry.subfolder + '/') +
                     to_qt(entry.info.name + ':' + entry.info.kind);
    lines.sort();
    return lines;
}

inline LibraryEntry entry_at(const QString& path, const Preferences& preferences = {}) {
    const LibraryPtr library = read_library(preferences);
    const LibraryEntry* entry = library->at(path_from_qt(path));
    if (!entry)
        throw std::runtime_error("not in the library: " + path.toStdString());
    return *entry;
}

inline QStringList tree_of(const QString& folder) {
    QStringList paths;
    for (QDirIterator walk(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); walk.hasNext();)
        paths << walk.next();
    paths.sort();
    return paths;
}

class LibraryRig {
protected:
    std::optional<Home> home_;
    QString path(const QString& name) const { return *home_ / name; }
};

} // namespace tintype::test
