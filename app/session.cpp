#include "app/session.h"

#include "app/support/numbers.h"
#include "app/support/text.h"

#include <QFileInfo>

namespace tintype {

DeviceChoice Session::choice() const {
    DeviceChoice choice = devices.choice();
    if (const QString& limit = preferences.get().memory_limit; !limit.isEmpty()) {
        try {
            choice.memory_limit = parse_bytes("The memory limit", limit);
        } catch (const Error&) {
            return choice; // A preference that cannot be read has its default.
        }
    }
    return choice;
}

Computer Session::computer() {
    return {devices.current(), choice(), std::bind_front(&Forecasts::ask, &forecasts)};
}

std::optional<PictureForecast> Session::foresee(const Job& job) {
    constexpr std::size_t most_runs = 8;
    if (!devices.current() || job.runs.size() > most_runs)
        return {};
    PictureForecast all{PictureForecast::Fit::fits};
    for (const Run& run : job.runs) {
        if (!is_one_plain_pass(run.settings))
            return {};
        const std::optional one = forecasts.ask({run.settings, choice()}, *devices.current()).forecast;
        if (!one)
            return {};
        all.fit = std::max(all.fit, one->fit);
        all.reads_disk |= one->reads_disk;
        all.seconds += run.count * one->seconds;
    }
    return all;
}

Destination Session::destination() const {
    const Preferences& now = preferences.get();
    return {.folder = now.pictures(), .format = now.format(), .pattern = now.file_names};
}

void Session::set_pictures_folder(const QString& folder) {
    const std::filesystem::path before = preferences.get().pictures();
    const QString left = QFileInfo(path_to_qt(before)).isDir() ? path_to_qt(before) : QString();
    preferences.change([folder, left](Preferences& stored) {
        stored.pictures_folder = folder;
        if (!left.isEmpty() && !stored.gallery_folders.contains(left))
            stored.gallery_folders << left;
        stored.gallery_folders.removeAll(path_to_qt(stored.pictures()));
    });
    queue.redirect(before, preferences.get().pictures());
}

void Session::set_models_folder(const QString& folder) {
    const QString before = path_to_qt(preferences.get().models());
    preferences.change([folder, left = QFileInfo(before).isDir() ? before : QString()](Preferences& stored) {
        stored.models_folder = folder;
        if (!left.isEmpty() && !stored.model_places.contains(left))
            stored.model_places << left;
        stored.model_places.removeAll(path_to_qt(stored.models()));
    });
}

} // namespace tintype
