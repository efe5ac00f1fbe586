#include "app/studio/work.h"

#include "app/batch/work_resolver.h"
#include "app/library/entry_text.h"
#include "app/pictures/loader.h"
#include "app/studio/picture_work.h"
#include "app/studio/reuse.h"

namespace tintype {
namespace {

const LibraryEntry& first_that_edits(const Library& library) {
    const auto edits = [](const LibraryEntry& entry) {
        return entry.info.reads_references && entry.info.unsupported.empty() && still_missing(entry).isEmpty();
    };
    const auto found = std::ranges::find_if(library.entries(), edits);
    if (found == library.entries().end())
        throw bad_input("To edit by instruction takes FLUX.2 klein, which is not here.", "The Models page offers it.");
    return *found;
}

} // namespace

FormState form_for_work(Work work, const std::filesystem::path& picture, const FormState& now,
                        const Preferences& preferences, const LibraryPtr& library) {
    const QSize size = picture_size(picture);
    ModelFinder finder(preferences, library);
    const std::filesystem::path current = now.batch.settings.model;
    const PictureRecord record = read_picture_record(picture).value_or(PictureRecord());
    FormState form = record.has_settings() && work != Work::instruct
                         ? reuse_of(record, current, preferences, finder.library()).form
                         : now;
    form.seed.clear();
    form.advanced_open = now.advanced_open;
    form.batch.count = now.batch.count;
    Settings& settings = form.batch.settings;
    settings = without_work(settings);
    settings.variation_strength = 0;
    if (work == Work::instruct) {
        const ModelInfo& own = finder.entry(current).info;
        const ModelInfo& model = own.reads_references ? own : first_that_edits(*finder.library()).info;
        if (model.path != current)
            settings = default_settings(model);
        settings.prompt.clear();
        settings.references = {picture};
        form.styles.clear();
    } else if (work == Work::follow) {
        settings.parts.controls = {{.picture = picture, .edges = Control::Thresholds()}};
    } else {
        settings.source = {.image = picture,
                           .strength = work == Work::extend    ? 1
                                       : work == Work::inpaint ? 0.85
                                                               : Source().strength};
    }
    const ModelInfo& model = finder.entry(settings.model).info;
    // A picture far larger than the model draws would lose its detail wherever it is repainted.
    settings.source.only_masked =
        work == Work::inpaint && drawing_size(size, {}, model).width() < size.width() - model.size_multiple;
    const QSize drawn = drawing_size(size, {}, model);
    settings.width = drawn.width();
    settings.height = drawn.height();
    form.batch.model_name = model.name;
    return form;
}

} // namespace tintype
