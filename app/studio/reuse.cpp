#include "app/studio/reuse.h"

#include "app/batch/template_marks.h"
#include "app/batch/work_resolver.h"
#include "app/pictures/loader.h"
#include "app/studio/picture_parts.h"
#include "app/studio/picture_work.h"
#include "app/support/text.h"

namespace tintype {
namespace {

constexpr int variations = 4;
constexpr double variation_strength = 0.15;

struct ReuseText {
    Q_DECLARE_TR_FUNCTIONS(ReuseText)
};

Reuse reuse_with(const PictureRecord& record, const LibraryEntry& model, ModelFinder& finder) {
    auto [settings, verdict] = restore_picture(record, &model, finder);
    if (record.denoise == 0.0 || record.tile) { // The form has no fields for these.
        const QSize original = settings.source.image.empty() ? QSize(settings.width, settings.height)
                                                             : picture_size(settings.source.image);
        const QSize size = drawing_size(original, {}, model.info);
        settings = without_work(settings);
        settings.width = size.width();
        settings.height = size.height();
        verdict.same.removeAll(QCoreApplication::translate("Verdict", "size"));
        verdict.different << ReuseText::tr("size: the enlargement is left out");
    }
    for (std::string* prompt : {&settings.prompt, &settings.negative})
        *prompt = escape_template(to_qt(*prompt), settings.weighting).toStdString();
    Reuse reuse{form_for({.settings = settings, .model_name = model.info.name}), verdict};
    if (!record.seed)
        reuse.form.seed.clear();
    return reuse;
}

} // namespace

Reuse reuse_of(const PictureRecord& record, const std::filesystem::path& fallback, const Preferences& preferences,
               LibraryPtr library) {
    ModelFinder finder(preferences, std::move(library));
    const LibraryEntry& current = finder.entry(fallback);
    const LibraryEntry* named = model_of(record, finder, &current);
    return reuse_with(record, named ? *named : current, finder);
}

Job more_like(const PictureRecord& record, const Preferences& preferences, LibraryPtr library) {
    ModelFinder finder(preferences, std::move(library));
    const LibraryEntry* model = model_of(record, finder);
    if (!model || !record.seed)
        throw bad_input((!record.seed || !record.model
                             ? ReuseText::tr("This picture does not tell its model and seed.")
                             : ReuseText::tr("Its model, %1, is not here.").arg(*record.model))
                            .toStdString(),
                        ReuseText::tr("\"Use these settings\" takes what there is.").toStdString());
    auto [form, verdict] = reuse_with(record, *model, finder);
    Batch& batch = form.batch;
    batch.count = variations;
    batch.settings.variation_seed = random_seed();
    batch.settings.variation_strength = std::max(batch.settings.variation_strength, variation_strength);
    Job job = expand(batch, finder);
    if (!verdict.missing.isEmpty())
        job.warnings = {ReuseText::tr("They are drawn without %1.").arg(verdict.missing.join("; ").left(600))};
    return job;
}

} // namespace tintype
