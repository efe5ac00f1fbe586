#include "app/gallery/lineage.h"

#include "app/gallery/picture_index.h"
#include "app/pictures/before.h"
#include "app/pictures/kept_pictures.h"
#include "app/pictures/picture_file.h"
#include "app/support/text.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace tintype {
namespace {

constexpr std::size_t max_relatives = 24;

PictureRecord record_if_any(const QString& path) {
    try {
        return read_picture_record(path_from_qt(path)).value_or(PictureRecord());
    } catch (const Error&) {
        return {};
    }
}

QString work_of(const PictureRecord& record) {
    if (!record.parent && record.references.empty())
        return QCoreApplication::translate("Lineage", "outlines kept");
    const bool enlarged = record.denoise == 0.0 || record.upscaler || record.tile;
    return QCoreApplication::translate("Lineage", !record.parent   ? QT_TRANSLATE_NOOP("Lineage", "edited")
                                                  : record.margins ? QT_TRANSLATE_NOOP("Lineage", "extended")
                                                  : record.mask    ? QT_TRANSLATE_NOOP("Lineage", "inpainted")
                                                  : enlarged       ? QT_TRANSLATE_NOOP("Lineage", "enlarged")
                                                                   : QT_TRANSLATE_NOOP("Lineage", "redrawn"));
}

} // namespace

PictureLineage lineage_of(const QString& path) {
    PictureIndex index(PictureIndex::Access::read);
    PictureLineage lineage;
    for (PictureRecord record = record_if_any(path); record.origin() && lineage.ancestors.size() < max_relatives;) {
        PictureLineage::Relative parent{record.origin()->name, path_to_qt(kept_origin(record)), 0, work_of(record)};
        if (const std::optional entry = index.entry_with(fingerprint_of(parent.path)))
            parent = {QFileInfo(entry->path).fileName(), entry->path, entry->id, parent.work};
        record = record_if_any(parent.path);
        lineage.ancestors.push_back(std::move(parent));
    }
    for (const GalleryEntry& child :
         index.entries(index.made_from(sha256_of_picture(path_from_qt(path)), max_relatives)))
        lineage.children.push_back(
            {QFileInfo(child.path).fileName(), child.path, child.id, work_of(record_if_any(child.path))});
    return lineage;
}

} // namespace tintype
