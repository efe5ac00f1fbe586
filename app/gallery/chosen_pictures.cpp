#include "app/gallery/chosen_pictures.h"

#include "app/gallery/picture_index.h"
#include "app/pictures/image.h"
#include "app/pictures/loader.h"
#include "app/pictures/picture_file.h"
#include "app/support/text.h"

#include <algorithm>

namespace tintype {
namespace {

OpenedPicture open_picture(const GalleryEntry& entry) {
    OpenedPicture picture{entry.path, entry.fingerprint};
    try {
        const std::optional record = read_picture_record(path_from_qt(entry.path));
        if (!record)
            throw bad_input("The picture " + in_quotes(entry.path.toStdString()) + " is no longer there.");
        picture.record = *record;
        picture.image = to_image(load_picture(path_from_qt(entry.path)));
    } catch (const std::exception& error) {
        picture.trouble = to_qt(error.what());
    }
    return picture;
}

} // namespace

ChosenPictures::ChosenPictures(Gallery& gallery) : gallery_(gallery) {
    connect(&gallery, &Gallery::changed, this, [this] {
        if (!ids_.empty())
            load();
    });
}

void ChosenPictures::choose(const PictureIds& ids) {
    if (ids == ids_)
        return;
    ids_ = ids;
    current_ = false;
    waiting_ = {};
    ++latestChoice_;
    load();
    emit chosen();
}

void ChosenPictures::load() {
    stale_ = loading_;
    if (std::exchange(loading_, true))
        return;
    const PictureIds ids(ids_.begin(), ids_.begin() + std::ptrdiff_t(std::min(max_entries, ids_.size())));
    const auto finish = [this] {
        loading_ = false;
        if (stale_)
            load();
    };
    background_.run(
        [ids, before = opened_] {
            Loaded now{ids.empty() ? GalleryEntries() : PictureIndex(PictureIndex::Access::read).entries(ids)};
            for (const GalleryEntry& entry : ids.size() <= 2 ? now.entries : GalleryEntries()) {
                const auto same = std::ranges::find_if(before, [&](const OpenedPicture& picture) {
                    return picture.path == entry.path && picture.fingerprint == entry.fingerprint &&
                           picture.trouble.isEmpty();
                });
                now.opened.push_back(same == before.end() ? open_picture(entry) : *same);
            }
            return now;
        },
        [this, finish, choice = latestChoice_](const Loaded& now) {
            current_ = choice == latestChoice_;
            adopt(now);
            finish();
        },
        [finish](const Error&) { finish(); }); // The model meets the same damage, and has the index mended.
}

void ChosenPictures::adopt(const Loaded& now) {
    entries_ = now.entries;
    opened_ = now.opened;
    for (const OpenedPicture& picture : opened_)
        gallery_.recheck({picture.path}); // Systems do not report a file that is rewritten in place.
    emit loaded();
    if (current_ && waiting_)
        withFirst(std::exchange(waiting_, {}));
}

void ChosenPictures::withFirst(const std::function<void(const OpenedPicture&)>& action) {
    if (!current_)
        waiting_ = action;
    else if (!opened_.empty())
        action(opened_.front());
}

} // namespace tintype
