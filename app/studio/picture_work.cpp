#include "app/studio/picture_work.h"

#include "app/pictures/kept_pictures.h"
#include "app/support/text.h"
#include "app/support/work_text.h"

#include <ranges>

namespace tintype {
namespace {

/// A1111's names for files that it downloads by itself.
constexpr std::pair<const char*, const char*> upscaler_aliases[] = {
    {"R-ESRGAN 4x+", "RealESRGAN_x4plus"}, {"R-ESRGAN 4x+ Anime6B", "RealESRGAN_x4plus_anime_6B"}};

class WorkRestorer {
    Q_DECLARE_TR_FUNCTIONS(Verdict)

public:
    const PictureRecord& record;
    const PartFinder& find_part;
    Settings& settings;
    Verdict& verdict;

    void hires() {
        const SecondPass pass = record.second_pass.value_or(SecondPass());
        const bool taken = pass.scale > 1 && !pass.model && adopt([&](Settings& s) {
                               s.hires = {*pass.scale, pass.denoise.value_or(Hires().strength), pass.steps.value_or(0)};
                           });
        if (taken && record.app == "Tintype")
            verdict.same << tr("hires pass");
        else if (taken)
            verdict.different << tr("hires pass: its noise and its enlarging follow other rules");
        else if (record.second_pass)
            verdict.different << tr("detail: the hires or refiner pass is left out");
    }

    void source() {
        if (!record.denoise)
            return;
        const Source source{picture(record.parent, tr("the picture that it started from")),
                            *record.denoise,
                            record.mask ? picture(record.mask, tr("the mask")) : "",
                            read_margins(record.margins.value_or("")).value_or(Margins()),
                            record.feather.value_or(Source().feather),
                            record.only_masked};
        if (source.image.empty() || source.mask.empty() != !record.mask)
            return;
        const QSize fitted(settings.width, settings.height);
        adopt([&](Settings& s) { // An enlargement has a size that nothing else may have.
            s.source = source;
            s.width = record.width.value_or(s.width);
            s.height = record.height.value_or(s.height);
        });
        if (QSize(settings.width, settings.height) != fitted) {
            verdict.different.removeIf([](const QString& phrase) { return phrase.startsWith(tr("size")); });
            verdict.same << tr("size");
        }
    }

    void control(const ControlUse& use) {
        const Control control{find_part({use.name, use.hash}, "controlnet", tr("the ControlNet %1")),
                              use.picture ? picture(use.picture, tr("the control picture")) : "",
                              read_thresholds(use.edges.value_or("")),
                              use.mode.value_or("").toStdString(),
                              use.strength,
                              use.start,
                              use.end};
        if (control.picture.empty() == !use.picture)
            adopt([&](Settings& s) { s.parts.controls.push_back(control); });
    }

    void reference(const FileUse& use, bool is_read) {
        if (!is_read)
            verdict.different << tr("%1: this model reads no reference pictures").arg(use.name);
        else if (const std::filesystem::path file = picture(use, tr("the reference picture %1").arg(use.name));
                 !file.empty())
            settings.references.push_back(file);
    }

    void upscaler() {
        FileUse use = record.upscaler.value_or(FileUse());
        for (const auto& [alias, name] : upscaler_aliases)
            use.name = use.name == alias ? name : use.name;
        if (!settings.has_hires() && settings.source.image.empty())
            return;
        if (use.name.startsWith("latent", Qt::CaseInsensitive))
            settings.upscaler = Settings::latent_upscaler;
        else if (!QStringList{"", "none", "lanczos", "nearest"}.contains(use.name.toLower()))
            settings.upscaler = find_part(use, "upscaler", tr("the upscaler %1"));
    }

    /// Makes a change, unless the engine would then refuse the settings.
    bool adopt(const std::function<void(Settings&)>& change) {
        try {
            Settings changed = settings;
            change(changed);
            validate(changed);
            settings = std::move(changed);
            return true;
        } catch (const Error&) {
            return false;
        }
    }

private:
    std::filesystem::path picture(const std::optional<FileUse>& use, const QString& phrase) {
        std::filesystem::path file = kept_picture(use ? use->hash.value_or("") : "");
        (file.empty() ? verdict.missing : verdict.same) << phrase;
        return file;
    }
};

} // namespace

Settings without_work(Settings settings) {
    settings.parts.controls.clear();
    settings.source = {};
    settings.hires = {};
    settings.upscaler.clear();
    settings.references.clear();
    settings.tile = settings.dpi = 0;
    return settings;
}

void restore_work(const PictureRecord& record, const PartFinder& find_part, bool reads_references, Restored& restored) {
    WorkRestorer restorer{record, find_part, restored.settings, restored.verdict};
    restorer.adopt([&](Settings& s) { s.tile = record.tile.value_or(0); });
    restorer.source();
    restorer.hires();
    restorer.upscaler();
    for (const ControlUse& use : record.controls | std::views::take(ModelParts::max_controls))
        restorer.control(use);
    for (const FileUse& use : record.references | std::views::take(Settings::max_references))
        restorer.reference(use, reads_references);
    restored.settings.source.background = read_colour(record.background.value_or("")).value_or(Source().background);
    restorer.adopt([&](Settings& s) { s.dpi = record.dpi.value_or(0); });
}

} // namespace tintype
