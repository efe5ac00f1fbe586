#include "app/gallery/recent_pictures.h"

#include "app/pictures/image.h"
#include "app/pictures/loader.h"
#include "app/support/text.h"

#include <algorithm>

namespace tintype {
namespace {

namespace fs = std::filesystem;

constexpr int scanned_pictures = 16;
constexpr int scanned_depth = 4;
constexpr int max_pictures = 200;
constexpr int thumbnail_side = 160;

QImage thumbnail_of(const QImage& image) {
    // A rough pass first, since smoothing a large picture would hold up the window.
    const int rough = 3 * thumbnail_side;
    return (std::max(image.width(), image.height()) > rough ? image.scaled(rough, rough, Qt::KeepAspectRatio) : image)
        .scaled(thumbnail_side, thumbnail_side, Qt::KeepAspectRatio, Qt::SmoothTransformation);
}

/// The newest entries of a folder that pass a test, newest first.
std::vector<fs::path> newest_in(const fs::path& folder, bool (*wanted)(const fs::directory_entry&)) {
    std::vector<std::pair<fs::file_time_type, fs::path>> newest;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry); entry.increment(error)) {
        std::error_code gone;
        if (!wanted(*entry))
            continue;
        const fs::file_time_type time = entry->last_write_time(gone);
        const auto place = std::ranges::find_if(newest, [&](const auto& known) { return known.first < time; });
        if (!gone && place - newest.begin() < scanned_pictures)
            newest.emplace(place, time, entry->path());
        if (std::ssize(newest) > scanned_pictures)
            newest.pop_back();
    }
    std::vector<fs::path> paths;
    paths.reserve(newest.size());
    for (auto& [time, path] : newest)
        paths.push_back(std::move(path));
    return paths;
}

/// Also those in the subfolders that have changed last, where a pattern for file names may have put them.
std::vector<fs::path> newest_pictures(const fs::path& folder, int depth = scanned_depth) {
    const auto picture_or_folder = [](const fs::directory_entry& entry) {
        std::error_code ignored;
        const QString name = path_to_qt(entry.path().filename());
        return !name.startsWith('.') &&
               (format_of_extension(name.sliced(name.lastIndexOf('.') + 1)) || entry.is_directory(ignored));
    };
    std::vector<fs::path> pictures;
    for (const fs::path& path : newest_in(folder, picture_or_folder)) {
        if (std::error_code ignored; !fs::is_directory(path, ignored))
            pictures.push_back(path);
        else if (depth > 0)
            std::ranges::move(newest_pictures(path, depth - 1), std::back_inserter(pictures));
        if (std::ssize(pictures) >= scanned_pictures)
            return {pictures.begin(), pictures.begin() + scanned_pictures};
    }
    return pictures;
}

} // namespace

std::optional<ViewedPicture> view_picture(const std::filesystem::path& path) {
    if (!is_picture_file(path))
        return {};
    const PictureRecord record = read_picture_record(path).value_or(PictureRecord());
    return ViewedPicture{to_image(load_picture(path)), record, absolute_path(path)};
}

std::vector<RecentPictures::Entry> RecentPictures::readNewest(const std::filesystem::path& folder) {
    std::vector<Entry> entries;
    for (const std::filesystem::path& file : newest_pictures(folder)) {
        try {
            if (const std::optional picture = view_picture(file))
                entries.push_back({thumbnail_of(picture->image), picture->record.prompt.value_or(""), picture->path});
        } catch (const Error&) {
            continue; // Nobody asked for this file, so a damaged one is just not shown.
        }
    }
    return entries;
}

void RecentPictures::scan(const std::filesystem::path& folder) {
    scanning_.run([folder] { return readNewest(folder); },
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
    if (const auto known = std::ranges::find(entries_, picture, &Entry::unsaved); known != entries_.end()) {
        if (path.empty())
            return;
        known->path = path;
        known->unsaved.reset();
        const int row = int(known - entries_.begin());
        emit dataChanged(index(row), index(row));
        return emit rescued(row);
    }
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
