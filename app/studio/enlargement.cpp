#include "app/studio/enlargement.h"

#include "app/batch/part_resolver.h"
#include "app/pictures/loader.h"
#include "app/studio/picture_parts.h"
#include "app/studio/picture_work.h"
#include "app/support/text.h"
#include "app/support/work_text.h"
#include "render/weights/upscalers.h"

#include <QRegularExpression>

#include <format>

namespace tintype {
namespace {

struct EnlargementText {
    Q_DECLARE_TR_FUNCTIONS(Enlargement)
};

/// The picture's own, as far as it has any. One that is not drawn over is told only what is wholly true of it.
Run run_like(const PictureRecord& record, bool draws, const LibraryEntry& fallback, ModelFinder& finder) {
    const LibraryEntry* own = model_of(record, finder, &fallback);
    const LibraryEntry& model = own ? *own : fallback;
    if (record.has_settings())
        if (const auto [settings, verdict] = restore_picture(record, &model, finder);
            draws || (own && record.app == "Tintype" && verdict.missing.isEmpty()))
            return {without_work(settings), model.info.name};
    return {default_settings(model.info), model.info.name};
}

void require_to_fit(const std::filesystem::path& picture, QSize size) {
    constexpr int most_side = Settings::max_enlarged_side - 1; // WebP's limit.
    constexpr double most_megapixels = 200;                    // The loader's.
    if (std::max(size.width(), size.height()) > most_side || size.width() / 1e6 * size.height() > most_megapixels)
        throw bad_input(std::format("{} would become {}x{}, and the limits are {} pixels a side and {} megapixels.",
                                    quoted_path(picture.filename()), size.width(), size.height(), most_side,
                                    most_megapixels),
                        "Choose a smaller scale, paper or DPI.");
}

void draw_over(Settings& settings, const ModelInfo& model, bool for_print) {
    constexpr double most_whole = 4.2; // Times the model's area. Beyond it, a model repeats its subject.
    for (int* side : {&settings.width, &settings.height})
        *side = std::max(1, *side / model.size_multiple) * model.size_multiple;
    const int side = std::max(64, model.defaults.side / 16 * 16);
    if (for_print || double(settings.width) * settings.height > most_whole * side * side ||
        std::max(settings.width, settings.height) > Settings::max_side)
        settings.tile = side;
}

} // namespace

QSize Enlargement::size_for(QSize picture, int own_scale) const {
    if (!paper)
        return (picture * (scale > 0 ? scale : own_scale)).expandedTo({1, 1});
    QSize sheet = (paper->size(QPageSize::Inch) * resolution()).toSize();
    if ((sheet.width() > sheet.height()) != (picture.width() > picture.height()))
        sheet.transpose();
    return picture.scaled(sheet, Qt::KeepAspectRatio).expandedTo({1, 1});
}

std::vector<QPageSize> usual_papers() {
    using enum QPageSize::PageSizeId;
    return {A6, A5, A4, A3, A2, A1, A0, Letter, Legal, Tabloid};
}

QPageSize parse_paper(const QString& text) {
    static const QRegularExpression sides(R"(^(\d{1,4}(?:\.\d+)?) ?[x×] ?(\d{1,4}(?:\.\d+)?) ?(mm|cm|in)$)");
    const QString plain = text.simplified().toLower().replace(',', '.');
    for (const QPageSize& paper : usual_papers())
        if (paper.key().toLower() == plain)
            return paper;
    const QRegularExpressionMatch match = sides.match(plain);
    const QSizeF size(match.captured(1).toDouble(), match.captured(2).toDouble());
    if (size.isEmpty())
        throw bad_input("There is no paper called " + in_quotes(text.left(40).toStdString()) + '.',
                        "Use A0 to A6, Letter, Legal, Tabloid, or a size such as 13x18cm or 8x10in.");
    const QString unit = match.captured(3);
    const QSizeF measured = size * (unit == "cm" ? 10 : 1);
    return QPageSize(measured, unit == "in" ? QPageSize::Inch : QPageSize::Millimeter, {}, QPageSize::ExactMatch);
}

Job enlargement_job(std::span<const std::filesystem::path> pictures, const Enlargement& enlargement,
                    const std::filesystem::path& fallback, ModelFinder& finder) {
    const LibraryEntry& usual = finder.entry(fallback);
    const LibraryEntry* upscaler = is_upscaler_file(enlargement.upscaler)
                                       ? &finder.part(path_to_qt(enlargement.upscaler), "upscaler", usual)
                                       : nullptr;
    const int own_scale = upscaler ? open_upscaler_file(upscaler->info.path).scale : 2;
    PartResolver parts(finder);
    Job job;
    for (const std::filesystem::path& picture : pictures) {
        const QSize size = enlargement.size_for(picture_size(picture), own_scale);
        require_to_fit(picture, size);
        const PictureRecord record = read_picture_record(picture).value_or(PictureRecord());
        Run& run = job.runs.emplace_back(run_like(record, enlargement.strength > 0, usual, finder));
        Settings& settings = run.settings;
        settings.source = {.image = absolute_path(picture), .strength = enlargement.strength};
        settings.upscaler = upscaler ? upscaler->info.path : enlargement.upscaler;
        settings.width = size.width();
        settings.height = size.height();
        settings.dpi = enlargement.resolution();
        settings.steps = enlargement.steps > 0 ? enlargement.steps : settings.steps;
        if (upscaler)
            run.note_file(upscaler->info, upscaler->sha256);
        if (settings.draws()) {
            draw_over(settings, finder.entry(settings.model).info, enlargement.paper.has_value());
            if (!model_of(record, finder, &usual) && job.warnings.isEmpty())
                job.warnings << EnlargementText::tr("%1 names no model that is here, so %2 draws over it.")
                                    .arg(path_to_qt(picture.filename()), to_qt(run.model_name));
        }
        if (settings.draws() || !settings.prompt.empty()) {
            parts.resolve_given(run);
            parts.resolve_prompts(run);
        }
    }
    validate(job);
    job.warnings += parts.warnings();
    job.title = pictures.size() == 1 ? EnlargementText::tr("Enlarge %1").arg(path_to_qt(pictures.front().filename()))
                                     : EnlargementText::tr("Enlarge %L1 pictures").arg(pictures.size());
    return job;
}

} // namespace tintype
