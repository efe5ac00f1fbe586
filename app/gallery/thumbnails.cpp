#include "app/gallery/thumbnails.h"

#include "app/pictures/image.h"
#include "app/pictures/loader.h"
#include "app/preferences/folders.h"
#include "app/support/text.h"

#include <QDir>
#include <QSaveFile>

#include <algorithm>

namespace tintype {
namespace {

constexpr qsizetype thumbnail_memory_bytes = 48 << 20;
constexpr int stored_side_step = 256;
constexpr int stored_quality = 88;
constexpr qint64 shelf_bytes = 8 << 20; ///< There are 256 shelves, so this makes 2 GB.

QDir shelf_of(const QString& fingerprint) {
    return path_to_qt(folders::cache() / "gallery" / "thumbnails") + '/' + fingerprint.left(2);
}

void drop_oldest(const QDir& shelf) {
    qint64 bytes = 0;
    for (const QFileInfo& file : shelf.entryInfoList(QDir::Files, QDir::Time)) {
        bytes += file.size();
        if (bytes > shelf_bytes)
            QFile::remove(file.filePath());
    }
}

QImage fitted(const QImage& image, int side) {
    const QSize size = QSizeF(image.size()).scaled(side, side, Qt::KeepAspectRatio).toSize().expandedTo({1, 1});
    return image.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

int longer_side(const QImage& image) {
    return std::max(image.width(), image.height());
}

} // namespace

QImage make_thumbnail(const GalleryEntry& picture, int side) {
    const int stored_side = (side + stored_side_step - 1) / stored_side_step * stored_side_step;
    const QDir shelf = shelf_of(picture.fingerprint);
    const QString stored = shelf.filePath(QString("%1-%2.jpg").arg(picture.fingerprint).arg(stored_side));
    if (const QImage image(stored, "JPEG"); !image.isNull())
        return fitted(image, side);

    QImage image = to_image(load_picture(path_from_qt(picture.path)));
    if (fingerprint_of(picture.path) != picture.fingerprint)
        throw bad_input("The picture " + in_quotes(picture.path.toStdString()) + " has changed.");
    if (longer_side(image) > stored_side_step) {
        image = fitted(image, std::min(stored_side, longer_side(image)));
        // Where this fails, the thumbnail is only made again next time.
        if (QSaveFile file(stored);
            QDir().mkpath(shelf.path()) && file.open(QIODevice::WriteOnly) && image.save(&file, "JPEG", stored_quality))
            file.commit();
        if (picture.fingerprint.endsWith('0')) // Once in 16 is often enough.
            drop_oldest(shelf);
    }
    return fitted(image, side);
}

void remove_thumbnails(const QString& fingerprint) {
    for (const QFileInfo& file : shelf_of(fingerprint).entryInfoList({fingerprint + "-*"}, QDir::Files))
        QFile::remove(file.filePath());
}

Thumbnails::Thumbnails(Maker make) : make_(make), images_(thumbnail_memory_bytes) {
    pool_.setMaxThreadCount(std::clamp(QThread::idealThreadCount() - 1, 1, 4));
}

Thumbnails::~Thumbnails() {
    pool_.clear();
    pool_.waitForDone();
}

void Thumbnails::want(const GalleryEntries& pictures, int side) {
    side_ = side;
    wanted_.assign(pictures.begin(), pictures.end());
    // A very large screen must not push out what it shows.
    images_.setMaxCost(std::max(thumbnail_memory_bytes, qsizetype(pictures.size() + 8) * side * side * 4));
    startMore();
}

QImage Thumbnails::find(const GalleryEntry& picture) const {
    const QImage* image = images_.object(picture.fingerprint);
    return image ? *image : QImage();
}

void Thumbnails::startMore() {
    // A few wait in the pool, so that its threads go on while the window paints.
    while (!wanted_.empty() && running_.size() < 4 * qsizetype(pool_.maxThreadCount())) {
        const GalleryEntry picture = std::move(wanted_.front());
        wanted_.pop_front();
        if (longer_side(find(picture)) == side_ || running_.contains(picture.id) || failed(picture))
            continue;
        running_ << picture.id;
        pool_.start([this, picture, side = side_] {
            QImage image;
            try {
                image = make_(picture, side);
            } catch (const std::exception&) {
                image = {}; // The grid marks it, and the viewer gives the cause.
            }
            QMetaObject::invokeMethod(this, [this, picture, image, side] {
                running_.remove(picture.id);
                if (image.isNull())
                    failed_ << picture.id;
                else
                    images_.insert(picture.fingerprint, new QImage(image), image.sizeInBytes());
                if (side != side_)
                    wanted_.push_front(picture);
                startMore();
                emit finished(picture, !image.isNull());
            });
        });
    }
}

} // namespace tintype
