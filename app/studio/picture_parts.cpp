#include "app/studio/picture_parts.h"

#include "app/library/shared_parts.h"
#include "app/prompts/prompt_names.h"
#include "app/studio/picture_work.h"
#include "app/support/numbers.h"
#include "app/support/setting_fields.h"
#include "app/support/text.h"
#include "render/text/prompt.h"
#include "render/weights/fittings.h"

#include <ranges>

namespace tintype {
namespace {

using Entries = std::vector<const LibraryEntry*>;

Entries files_for(const FileUse& use, std::string_view kind, const Library& library) {
    if (const LibraryEntry* hashed = library.with_hash(use.hash.value_or(""));
        hashed && (kind == "checkpoint" ? hashed->is_model() : hashed->info.kind == kind))
        return {hashed};
    Entries named = library.named(use.name, kind);
    if (named.empty() && (kind == "vae" || kind == "text-encoder")) {
        named = library.named(use.name, "checkpoint");
        std::erase_if(named, [](const LibraryEntry* model) { return !lends_parts(model->info); });
    }
    return named.empty() ? library.named(bare_model_name(use.name), kind) : named;
}

/// Apps have many kinds of hash, and only ten digits are sure to be the start of a file's SHA-256.
bool is_another_file(const std::optional<QString>& hash, const LibraryEntry& file, const Library& library) {
    return hash && hash->size() == 10 && !file.sha256.isEmpty() && !library.with_hash(*hash);
}

/// Other apps keep the number that FLUX.1 dev is told apart from CFG, which they leave at 1.
PictureRecord as_read_by(const ModelInfo& model, PictureRecord record) {
    if (const std::optional told = read_decimal(record.other.value("Distilled CFG Scale")); told && model.told_guidance)
        record.cfg = told;
    return record;
}

void fit_size(const ModelInfo& model, Restored& restored) {
    Settings& settings = restored.settings;
    const QSize stated(settings.width, settings.height), size = nearest_size(stated, model.size_multiple);
    settings.width = size.width();
    settings.height = size.height();
    if (size != stated && restored.verdict.same.removeOne(Verdict::tr("size")))
        restored.verdict.different << Verdict::tr("size: this model draws %1x%2").arg(size.width()).arg(size.height());
}

class PartRestorer {
    Q_DECLARE_TR_FUNCTIONS(Verdict)

public:
    ModelFinder& finder;
    const LibraryEntry* model;
    Restored& restored;

    void vae(const FileUse& use) {
        if (const LibraryEntry* file = find(use, "vae", tr("the VAE %1"), [this](const LibraryEntry& vae) {
                open_checkpoint(model->info.path, {.vae = vae.info.path});
            }))
            restored.settings.parts.vae = file->info.path;
    }

    void text_encoder(const FileUse& use) {
        std::vector<std::filesystem::path>& encoders = restored.settings.parts.text_encoders;
        if (const LibraryEntry* file =
                find(use, "text-encoder", tr("the text encoder %1"), [&](const LibraryEntry& one) {
                    open_checkpoint(model->info.path, {.text_encoders = {one.info.path}});
                }))
            encoders.push_back(file->info.path);
    }

    /// A tag that will find the file stays. One that would find another, several or a misfit gives way to a row.
    void lora(const LoraUse& use) {
        Settings& settings = restored.settings;
        const ModelParts& with = settings.parts.text_encoders.empty() && model ? model->parts : settings.parts;
        const LibraryEntry* file = find({use.name, use.hash}, "lora", tr("the LoRA %1"),
                                        [&](const LibraryEntry& lora) { finder.fit_lora(lora, *model, with); });
        const double most = ModelParts::max_lora_weight;
        Lora lora{file ? file->info.path : "", std::clamp(use.weight, -most, most),
                  std::clamp(use.text_weight.value_or(use.weight), -most, most)};
        const LanguageModel* language = model ? language_model_of(model->info.family) : nullptr;
        const std::vector tags = Prompt(settings.prompt, rules_for(settings.weighting, language)).loras();
        for (const LoraTag& tag : tags | std::views::reverse) {
            const Entries named = finder.library()->named(to_qt(tag.name), "lora");
            if (file && named == Entries{file})
                return;
            if (use.name.trimmed() == to_qt(tag.name) && (file || !named.empty())) {
                settings.prompt.erase(tag.at.begin, tag.at.size());
                lora = {lora.file, tag.weight, tag.text_weight};
            }
        }
        std::vector<Lora>& loras = settings.parts.loras;
        if (file && loras.size() < ModelParts::max_loras && std::ranges::count(loras, lora.file, &Lora::file) == 0)
            loras.push_back(lora);
    }

    /// It is found again by its name in the prompt.
    void embedding(const FileUse& use) {
        find({use.name}, "embedding", tr("the embedding %1"), [this](const LibraryEntry& file) {
            if (const QString& misfit = finder.embedding_misfit(file, *model, model->parts); !misfit.isEmpty())
                throw bad_input(misfit.toStdString());
        });
    }

    /// A ControlNet or an upscaler.
    std::filesystem::path for_work(const FileUse& use, std::string_view kind, const QString& phrase) {
        if (!restored.verdict.missing.contains(phrase.arg(use.name)))
            restored.verdict.missing << phrase.arg(use.name);
        const LibraryEntry* file = find(use, kind, phrase, [&](const LibraryEntry& part) {
            if (!part.info.unsupported.empty() || (kind == "controlnet" && part.info.family != model->info.family))
                throw bad_input("It does not fit.");
        });
        return file ? file->info.path : "";
    }

private:
    /// The first that `check` does not throw for. Whatever the outcome, it goes into the verdict.
    const LibraryEntry* find(const FileUse& use, std::string_view kind, const QString& phrase,
                             const std::function<void(const LibraryEntry&)>& check) {
        const auto fits = [&](const LibraryEntry* file) {
            try {
                if (model)
                    check(*file);
                return true;
            } catch (const Error&) {
                return false;
            }
        };
        Verdict& verdict = restored.verdict;
        const QString called = phrase.arg(use.name);
        const Entries files = files_for(use, kind, *finder.library());
        const auto found = std::ranges::find_if(files, fits);
        if (files.empty())
            return nullptr;
        verdict.missing.removeAll(called);
        if (found == files.end())
            verdict.different << tr("%1: left out, since it does not fit %2").arg(called, to_qt(model->info.name));
        else if (is_another_file(use.hash, **found, *finder.library()))
            verdict.different << tr("%1: another file of that name").arg(called);
        else
            verdict.same << called;
        return found == files.end() ? nullptr : *found;
    }
};

/// What the model would be given anyway is left to it. Only Tintype's pictures are sure to tell of every VAE.
void leave_to_model(const PictureRecord& record, const LibraryEntry& model, ModelParts& parts) {
    const bool built_in = record.app == "Tintype" && !record.vae && std::ranges::count(model.info.missing, "vae") == 0;
    if (parts.vae == model.parts.vae)
        parts.vae.clear();
    else if (built_in)
        parts.vae = no_file;
    if (parts.text_encoders == model.parts.text_encoders)
        parts.text_encoders.clear();
    if (parts.prediction == model.parts.prediction)
        parts.prediction.clear();
}

} // namespace

const LibraryEntry* model_of(const PictureRecord& record, ModelFinder& finder, const LibraryEntry* preferred) {
    const Library& library = *finder.library();
    if (preferred && names_model(record, to_qt(preferred->info.name)) &&
        !library.with_hash(record.model_hash.value_or("")))
        return preferred;
    const Entries files = files_for({record.model.value_or(""), record.model_hash}, "checkpoint", library);
    const auto found = std::ranges::find_if(files, [](const LibraryEntry* file) {
        return is_supported_family(file->info.family) && file->info.unsupported.empty();
    });
    if (found == files.end())
        return nullptr;
    return preferred && preferred->real_path == (*found)->real_path ? preferred : *found;
}

Restored restore_picture(const PictureRecord& record, const LibraryEntry* model, ModelFinder& finder) {
    const bool found = model && model_of(record, finder, model) == model;
    const PromptNames names = model ? PromptNames(finder.library(), model->info) : PromptNames();
    Restored restored = restore_settings(model ? as_read_by(model->info, record) : record,
                                         model ? model->info.path : "", found, names.embeddings, names.language);
    if (model)
        fit_size(model->info, restored);
    if (found && is_another_file(record.model_hash, *model, *finder.library())) {
        restored.verdict.same.removeAll(Verdict::tr("model"));
        restored.verdict.different << Verdict::tr("model: another file of that name");
    }

    PartRestorer restorer{finder, model, restored};
    for (const FileUse& use : record.text_encoders | std::views::take(2))
        restorer.text_encoder(use);
    for (const LoraUse& use : record.loras | std::views::take(2 * ModelParts::max_loras))
        restorer.lora(use);
    if (record.vae)
        restorer.vae({*record.vae, record.vae_hash});
    for (const FileUse& use : record.embeddings | std::views::take(ModelParts::max_embeddings))
        restorer.embedding(use);
    restore_work(record, std::bind_front(&PartRestorer::for_work, &restorer), !model || model->info.reads_references,
                 restored);
    if (model)
        leave_to_model(record, *model, restored.settings.parts);
    return restored;
}

} // namespace tintype
