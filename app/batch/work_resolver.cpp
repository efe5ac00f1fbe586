#include "app/batch/work_resolver.h"

#include "app/pictures/loader.h"
#include "app/support/numbers.h"
#include "app/support/setting_fields.h"
#include "app/support/text.h"
#include "app/support/work_text.h"
#include "render/canvas/resample.h"
#include "render/weights/controlnets.h"
#include "render/weights/upscalers.h"

#include <QCoreApplication>
#include <QDir>

namespace tintype {
namespace {

struct WorkText {
    Q_DECLARE_TR_FUNCTIONS(WorkResolver)
};

QString sides_text(QSize size) {
    return QString("%1 × %2").arg(size.width()).arg(size.height());
}

QSize with_margins(QSize picture, const Margins& margins) {
    return picture.grownBy({margins.left, margins.top, margins.right, margins.bottom});
}

bool has_same_shape(QSize a, QSize b) {
    const QSize scaled = b.scaled(a, Qt::KeepAspectRatio);
    return std::max(a.width() - scaled.width(), a.height() - scaled.height()) <=
           1 + std::max(a.width(), a.height()) / 50;
}

QFileInfoList pictures_in(const std::filesystem::path& folder) {
    return QDir(path_to_qt(absolute_path(folder))).entryInfoList(picture_patterns(), QDir::Files);
}

} // namespace

QSize drawing_size(QSize picture, const Source& source, const ModelInfo& model) {
    const double own = std::pow(model.defaults.side, 2), most = std::max(2.25 * own, 1024.0 * 1024);
    const QSizeF whole = with_margins(picture, source.margins);
    const double area = whole.width() * whole.height();
    const bool at_own_area = area > most || (source.repaints() && source.only_masked);
    const double scale =
        std::min(at_own_area ? std::sqrt(own / area) : 1, Settings::max_side / std::max(whole.width(), whole.height()));
    return nearest_size((whole * scale).toSize(), model.size_multiple);
}

QString fitting_text(QSize picture, const Settings& settings) {
    const Source& source = settings.source;
    const QSize drawn(settings.width, settings.height);
    if (source.repaints()) {
        const QSize result = with_margins(picture, source.margins);
        const QString text = source.only_masked ? WorkText::tr("The masked area is drawn at %1, and the result is %2.")
                             : has_same_shape(result, drawn)
                                 ? WorkText::tr("It is drawn at %1, and the result is %2.")
                                 : WorkText::tr("It is stretched to %1 for drawing, and the result is %2.");
        return result == drawn && result == picture && !source.only_masked
                   ? QString()
                   : text.arg(sides_text(drawn), sides_text(result));
    }
    const Rect part = middle_part({0, 0, picture.width(), picture.height()}, drawn.width(), drawn.height());
    const QSize kept(part.width, part.height);
    if (kept == picture)
        return kept == drawn ? QString()
                             : WorkText::tr("It is resized from %1 to %2.").arg(sides_text(picture), sides_text(drawn));
    const QString text =
        WorkText::tr("It is cropped from %1 to its middle %2").arg(sides_text(picture), sides_text(kept));
    return text + (kept == drawn ? "." : WorkText::tr(", and resized to %1.").arg(sides_text(drawn)));
}

std::vector<Run> runs_for_folder(const Run& run) {
    const auto& [folder, masks] = std::tie(run.settings.source.image, run.settings.source.mask);
    if (!QFileInfo(path_to_qt(folder)).isDir())
        return {run};
    std::optional<QMap<QString, QString>> by_name;
    if (QFileInfo(path_to_qt(masks)).isDir())
        for (by_name.emplace(); const QFileInfo& mask : pictures_in(masks))
            by_name->insert(mask.completeBaseName().toCaseFolded(), mask.filePath());
    std::vector<Run> runs;
    for (const QFileInfo& picture : pictures_in(folder)) {
        Source& source = runs.emplace_back(run).settings.source;
        source.image = path_from_qt(picture.filePath());
        if (by_name)
            source.mask = path_from_qt(by_name->value(picture.completeBaseName().toCaseFolded()));
        if (by_name && source.mask.empty())
            throw bad_input(quoted_path(masks) + " has no mask for " + quoted_path(source.image.filename()) + '.',
                            "Give each picture a mask of its own name.");
    }
    if (runs.empty())
        throw bad_input("The folder " + quoted_path(folder) + " holds no pictures.",
                        "Its PNG, JPEG, WebP, TIFF and BMP files count, but not those of its subfolders.");
    return runs;
}

QSize WorkResolver::take_picture(std::filesystem::path& typed) {
    if (typed.empty())
        return {};
    typed = absolute_path(typed);
    if (!sizes_.contains(typed))
        sizes_.emplace(typed, picture_size(typed));
    return sizes_.at(typed);
}

void WorkResolver::take_controls(Run& run, const LibraryEntry& model) {
    std::vector<Control>& controls = run.settings.parts.controls;
    std::erase_if(controls, [](const Control& control) { return control.file == no_file; });
    for (Control& control : controls) {
        take_picture(control.picture);
        if (control.file.empty())
            continue; // validate() has the words for it.
        const LibraryEntry& file = finder_.part(path_to_qt(control.file), "controlnet", model);
        control.file = file.info.path;
        const std::pair key(&file, model.info.family);
        if (!modes_.contains(key))
            modes_.emplace(key, control_modes_of(open_controlnet_file(control.file, model.info.family)));
        control_mode_number(control, modes_.at(key));
        run.note_file(file.info, file.sha256);
    }
}

QString WorkResolver::resolve(Run& run, bool size_follows_picture) {
    Settings& settings = run.settings;
    const LibraryEntry& model = finder_.entry(settings.model);
    take_controls(run, model);
    if (is_upscaler_file(settings.upscaler)) {
        const LibraryEntry& file = finder_.part(path_to_qt(settings.upscaler), "upscaler", model);
        if (!file.info.unsupported.empty())
            open_upscaler_file(file.info.path); // It says why not.
        settings.upscaler = file.info.path;
        run.note_file(file.info, file.sha256);
    }
    if (!settings.references.empty() && !model.info.reads_references)
        throw bad_input(model.info.name + " reads no reference pictures.",
                        "Choose FLUX.2 klein, or start from the picture instead.");
    for (std::filesystem::path& reference : settings.references)
        take_picture(reference);

    const QSize picture = take_picture(settings.source.image), mask = take_picture(settings.source.mask);
    if (picture.isValid() && mask.isValid() && !has_same_shape(picture, mask))
        throw bad_input(WorkText::tr("The mask is %1, and its picture has another shape: %2.")
                            .arg(sides_text(mask), sides_text(picture))
                            .toStdString(),
                        "Use a mask that covers the picture.");
    // Without a picture to start from, the first that is followed or spoken of gives the shape.
    std::filesystem::path leading = settings.source.image;
    if (leading.empty() && !settings.parts.controls.empty())
        leading = settings.parts.controls.front().picture;
    const bool is_fitted = !leading.empty();
    if (leading.empty() && !settings.references.empty())
        leading = settings.references.front();
    if (leading.empty())
        return {};
    if (size_follows_picture) {
        const QSize size = drawing_size(sizes_.at(leading), settings.source, model.info);
        settings.width = size.width();
        settings.height = size.height();
    }
    const QString fitting = is_fitted ? fitting_text(sizes_.at(leading), settings) : QString();
    return fitting.isEmpty() ? QString() : path_to_qt(leading.filename()) + ": " + fitting;
}

} // namespace tintype
