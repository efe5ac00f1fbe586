#include "app/jobs/gathering.h"

#include "app/pictures/kept_pictures.h"
#include "app/pictures/loader.h"
#include "app/support/text.h"
#include "render/canvas/resample.h"

namespace tintype {

bool Gathered::serves(const Settings& other) const {
    const auto what_counts = [](const Settings& s) {
        return std::tie(s.source, s.parts.controls, s.references, s.width, s.height);
    };
    return what_counts(settings) == what_counts(other);
}

bool names_pictures(const Settings& settings) {
    return !settings.source.image.empty() || !settings.parts.controls.empty() || !settings.references.empty();
}

std::shared_ptr<const Gathered> gather_pictures(const Settings& settings) {
    const auto gathered = std::make_shared<Gathered>(settings);
    const Source& source = settings.source;
    const auto take = [&](const std::filesystem::path& file, std::uint32_t background) {
        if (file.empty())
            return Pixels();
        Pixels pixels = load_picture(file, background);
        gathered->files.insert(path_to_qt(file), {path_to_qt(file.filename()), keep_picture(file)});
        return pixels;
    };
    // Masks and lines are often painted on a transparent layer, which means nothing there.
    constexpr std::uint32_t black = 0;
    GivenPictures& pictures = gathered->pictures;
    pictures = {take(source.image, source.background), take(source.mask, black)};
    for (const Control& control : settings.parts.controls)
        pictures.controls.push_back(take(control.picture, control.edges ? source.background : black));
    for (const std::filesystem::path& reference : settings.references)
        pictures.references.push_back(take(reference, source.background));
    // The worker would do the same, but only once a whole photograph had crossed the pipe.
    if (!source.repaints() && pictures.image.width > settings.width && pictures.image.height > settings.height)
        pictures.image = fitted(pictures.image, settings.width, settings.height);
    return gathered;
}

} // namespace tintype
