#include "app/gallery/recent_pictures.h"

#include "app/pictures/codec.h"
#include "app/pictures/image.h"
#include "app/support/text.h"

#include <QDir>

#include <algorithm>

namespace tintype {
namespace {

constexpr int scanned_pictures = 16;
constexpr int max_pictures = 200;
constexpr int thumbnail_side = 160;

QImage thumbnail_of(const QImage& image) {
    return image.scaled(thumbnail_side, thumbnail_side, Qt::KeepAspectRatio, Qt::SmoothTransformation);
}

} // namespace

std::optional<ViewedPicture> view_picture(const std::filesystem::path& path) {
    const std::optional record = read_picture_record(path);
    if (!record)
        return {};
    return ViewedPicture{to_image(decode_pixels(path)), *record, std::filesystem::absolute(path)};
}

std::vector<RecentPictures::Entry> RecentPictures::readNewest(const std::filesystem::path& folder) {
    QStringList patterns;
    for (const PictureFormatRow& row : picture_formats)
        patterns << QString("*.") + row.extension;
    const QFileInfoList files = QDir(path_to_qt(folder)).entryInfoList(patterns, QDir::Files, QDir::Time);

    std::vector<Entry> entries;
    for (const QFileInfo& file : files.mid(0, scanned_pictures)) {
        try {
            if (const std::optional picture = view_picture(path_from_qt(file.filePath())))
                entries.push_back({thumbnail_of(picture->image), picture->record.prompt.value_or(""), picture->path});
        } catch (const Error&) {
            continue; // Nobody asked for this file, so a damaged one is just not shown.
        }
    }
    return entries;
}

void RecentPictures::scan(const std::filesystem::path& folder) {
    background_.run([folder] { return readNewest(folder); },
                    [this](const std::vector<Entry>& found) {
                        for (const Entry& entry : found) {
                            if (std::ranges::count(entries_, entry.path, &Entry::path) > 0)
                                continue;
                            beginInsertRows({}, rowCount(), rowCount());
                            entries_.push_back(entry);
                            endInsertRows();
                        }
                    },
                    [this](const Error& error) { emit failed(error); });
}

void RecentPictures::add(const SharedPicture& picture, const std::filesystem::path& path) {
    beginInsertRows({}, 0, 0);
    entries_.push_front({thumbnail_of(to_image(picture->pixels)), picture->record.prompt.value_or(""), path,
                         path.empty() ? picture : nullptr});
    endInsertRows();

    if (rowCount() <= max_pictures)
        return;
    int oldest = rowCount() - 1;
    while (oldest > 0 && entries_[oldest].unsaved)
        --oldest;
    if (oldest > 0) {
        beginRemoveRows({}, oldest, oldest);
        entries_.erase(entries_.begin() + oldest);
        endRemoveRows();
    }
}

void RecentPictures::view(int row) {
    const Entry& entry = entries_.at(row);
    const int request = ++latestView_; // An answer that a later request has overtaken is dropped.
    if (entry.unsaved)
        return emit viewed({to_image(entry.unsaved->pixels), entry.unsaved->record, {}});
    background_.run([path = entry.path] { return view_picture(path); },
                    [this, request, path = entry.path](const std::optional<ViewedPicture>& picture) {
                        if (!picture)
                            emit failed(bad_input("The picture " + quoted_path(path) + " is no longer there."));
                        else if (request == latestView_)
                            emit viewed(*picture);
                    },
                    [this](const Error& error) { emit failed(error); });
}

int RecentPictures::unsavedCount() const {
    return int(std::ranges::count_if(entries_, [](const Entry& entry) { return entry.unsaved != nullptr; }));
}

void RecentPictures::saveUnsaved(const Destination& destination) {
    for (Entry& entry : entries_) {
        if (!entry.unsaved || std::exchange(entry.saving, true))
            continue;
        const SharedPicture picture = entry.unsaved;
        background_.run([picture, destination] { return save_picture(*picture, destination); },
                        [this, picture](const Saved& file) { finishSaving(picture, file.path); },
                        [this, picture](const Error& error) {
                            finishSaving(picture, {});
                            emit failed(error);
                        });
    }
}

void RecentPictures::finishSaving(const SharedPicture& picture, const std::filesystem::path& path) {
    const auto entry = std::ranges::find(entries_, picture, &Entry::unsaved);
    entry->saving = false;
    if (path.empty())
        return;
    entry->path = path;
    entry->unsaved.reset();
    const int row = int(entry - entries_.begin());
    emit dataChanged(index(row), index(row));
    emit rescued(row);
}

int RecentPictures::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant RecentPictures::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Entry& entry = entries_.at(index.row());
    switch (role) {
    case Qt::DecorationRole:
        return entry.thumbnail;
    case Qt::AccessibleTextRole:
        return entry.prompt;
    case UnsavedRole:
        return entry.unsaved != nullptr;
    default:
        return {};
    }
}

} // namespace tintype
