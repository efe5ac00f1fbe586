#include "app/batch/part_resolver.h"

#include "app/batch/tiny_autoencoders.h"
#include "app/library/shared_parts.h"
#include "app/prompts/language_model.h"
#include "app/support/setting_fields.h"
#include "app/support/text.h"
#include "render/text/prompt.h"
#include "render/weights/fittings.h"

#include <QCoreApplication>

#include <format>

namespace tintype {
namespace {

constexpr qsizetype max_part_warnings = 10;

struct PartText {
    Q_DECLARE_TR_FUNCTIONS(PartResolver)
};

/// The files of one family's fine-tunes differ by a few megabytes, and those of pruned or quantised ones by far more.
std::string build_of(const LibraryEntry& model) {
    constexpr double unit = 200e6;
    const char* manner = model.info.told_guidance ? " told" : ""; // One pass a step at any guidance.
    return double(model.bytes) < unit
               ? std::string()
               : std::format("{} {:.0f}{}", model.info.family, double(model.bytes) / unit, manner);
}

void require_size(const Settings& settings, const ModelInfo& model) {
    const int multiple = model.size_multiple;
    for (const auto& [called, side] : {std::pair{"width", settings.width}, {"height", settings.height}})
        if (const int below = side / multiple * multiple; below != side && side % Settings::size_multiple == 0)
            throw bad_input(
                std::format("The {} is {}, and {} draws only multiples of {}.", called, side, model.name, multiple),
                below == 0 ? std::format("Use {}.", multiple) : std::format("Use {} or {}.", below, below + multiple));
}

/// Of settings that were given, and that the model does not read.
QStringList idle_settings(const Settings& settings, const ModelInfo& model) {
    if (is_unet_family(model.family))
        return {};
    const QString name = to_qt(model.name);
    QStringList warnings;
    if (!settings.negative.empty() && model.told_guidance)
        warnings << PartText::tr("%1 reads no negative prompt.").arg(name);
    else if (!settings.negative.empty() && !settings.guided())
        warnings << PartText::tr("%1 reads no negative prompt at a guidance of 1.").arg(name);
    if (settings.clip_skip != 1)
        warnings << PartText::tr("Clip skip does nothing with %1.").arg(name);
    if (!settings.parts.prediction.empty())
        warnings << PartText::tr("The prediction type does nothing with %1.").arg(name);
    return warnings;
}

std::vector<LoraTag> tags_in(const std::string& text, Weighting rules) {
    return text.find('<') == text.npos ? std::vector<LoraTag>() : Prompt(text, rules).loras();
}

} // namespace

const PartResolver::ModelNotes& PartResolver::notes_on(const LibraryEntry& model) {
    const auto [place, is_new] = notes_.try_emplace(&model);
    ModelNotes& notes = place->second;
    if (!is_new)
        return notes;
    PromptNames names(finder_.library(), model.info);
    notes.preview_decoder = preview_decoder_for(*names.library, model.info);
    for (const LibraryEntry& entry : names.library->entries())
        if (entry.info.kind == "embedding")
            names.add_embedding(entry);
    notes.embeddings = std::move(names.embeddings);
    notes.embedding_files = std::move(names.embedding_files);
    notes.search.emplace(notes.embeddings);
    return notes;
}

std::filesystem::path PartResolver::take_part(Run& run, const LibraryEntry& model, const std::filesystem::path& typed,
                                              std::string_view kind) {
    if (typed.empty() || typed == no_file)
        return {};
    const LibraryEntry& file = finder_.part(path_to_qt(typed), kind, model);
    run.note_file(file.info, file.sha256);
    return file.info.path;
}

void PartResolver::resolve_given(Run& run) {
    const LibraryEntry& model = finder_.entry(run.settings.model);
    if (run.settings.draws())
        require_size(run.settings, model.info);
    for (const QString& warning : idle_settings(run.settings, model.info))
        warn(warning);
    const ModelParts given = std::exchange(run.settings.parts, {});
    ModelParts& parts = run.settings.parts;
    parts.controls = given.controls;
    run.build = build_of(model);
    run.preview_decoder = notes_on(model).preview_decoder;
    if (!model.sha256.isEmpty())
        run.note_file(model.info, model.sha256);

    parts.prediction = given.prediction.empty() ? model.parts.prediction : given.prediction;
    parts.vae = take_part(run, model, given.vae.empty() ? model.parts.vae : given.vae, "vae");
    for (const std::filesystem::path& typed : given.text_encoders)
        if (const std::filesystem::path file = take_part(run, model, typed, "text-encoder"); !file.empty())
            parts.text_encoders.push_back(file);
    // One of two may be given, and the other be the one that was chosen for the model. What another model lends gives
    // way by itself.
    const std::vector typed_files = parts.text_encoders;
    const auto is_replaced = [&](const std::filesystem::path& chosen) {
        const ModelInfo& own = finder_.part(path_to_qt(chosen), "text-encoder", model).info;
        return !lends_parts(own) && std::ranges::any_of(typed_files, [&](const std::filesystem::path& file) {
            return std::ranges::any_of(
                own.text_encoders, [&](const TextEncoderType& type) { return holds(finder_.entry(file).info, type); });
        });
    };
    if (given.text_encoders.size() < std::max<std::size_t>(1, model.info.text_encoders.size()))
        for (const std::filesystem::path& chosen : model.parts.text_encoders)
            if (!is_replaced(chosen))
                parts.text_encoders.push_back(take_part(run, model, chosen, "text-encoder"));
    finder_.require_whole(model, parts);

    for (const Lora& lora : given.loras)
        if (lora.file != no_file)
            add_lora(run, model, finder_.part(path_to_qt(lora.file), "lora", model), lora.weight, lora.text_weight);
}

void PartResolver::add_lora(Run& run, const LibraryEntry& model, const LibraryEntry& file, double weight,
                            double text_weight) {
    std::vector<Lora>& loras = run.settings.parts.loras;
    const auto same = std::ranges::find(loras, file.real_path,
                                        [this](const Lora& lora) { return finder_.entry(lora.file).real_path; });
    if (same != loras.end()) {
        same->weight = weight;
        same->text_weight = text_weight;
        return;
    }
    if (loras.size() == ModelParts::max_loras)
        throw bad_input(std::format("A picture can have {} LoRAs.", ModelParts::max_loras), "Leave some out.");
    run.note_file(file.info, file.sha256, finder_.fit_lora(file, model, run.settings.parts));
    warn_of_lineage(file, model);
    loras.push_back({file.info.path, weight, text_weight});
}

void PartResolver::resolve_prompts(Run& run) {
    const LibraryEntry& model = finder_.entry(run.settings.model);
    add_tags(run, model);
    add_embeddings(run, model, run.settings.prompt);
    add_embeddings(run, model, run.settings.negative);
}

void PartResolver::add_tags(Run& run, const LibraryEntry& model) {
    const std::vector<Lora>& loras = run.settings.parts.loras;
    const Weighting rules = rules_for(run.settings.weighting, language_model_of(model.info.family));
    for (const LoraTag& tag : tags_in(run.settings.prompt, rules)) {
        const QString name = to_qt(tag.name);
        const auto given = std::ranges::find_if(loras, [&](const Lora& lora) {
            return name.compare(to_qt(finder_.entry(lora.file).info.name), Qt::CaseInsensitive) == 0;
        });
        if (const LibraryEntry* file =
                given != loras.end() ? &finder_.entry(given->file) : finder_.named(name, "lora", model))
            add_lora(run, model, *file, tag.weight, tag.text_weight);
        else if (warnings_.size() < max_part_warnings && unknown_.insert(tag.name).second)
            warn(unknown_lora(name, *finder_.library()));
    }
    for (const LoraTag& tag : tags_in(run.settings.negative, rules))
        warn(
            PartText::tr("The LoRA \"%1\" is left out, since its tag is in the negative prompt. To steer away from it, "
                         "give it a weight below 0 in the prompt.")
                .arg(to_qt(tag.name).left(80)));
}

void PartResolver::add_embeddings(Run& run, const LibraryEntry& model, const std::string& text) {
    const ModelNotes& notes = notes_on(model);
    // Searching is far quicker than parsing, and only an escape can hide a name from it.
    if (notes.embeddings.empty() || (text.find('\\') == text.npos && notes.search->find(text).empty()))
        return;
    std::vector<NamedEmbedding>& embeddings = run.settings.parts.embeddings;
    const Prompt prompt(text, weighting_named(run.settings.weighting), notes.embeddings);
    for (const std::size_t index : prompt.used_embeddings()) {
        const LibraryEntry& file = finder_.entry(notes.embedding_files[index]->info.path);
        if (std::ranges::count(embeddings, file.info.path, &NamedEmbedding::file) > 0)
            continue;
        // Its name may be meant as an ordinary word, so one that does not fit is no error.
        if (const QString& misfit = finder_.embedding_misfit(file, model, run.settings.parts); !misfit.isEmpty()) {
            warn(PartText::tr("%1 Its name is drawn as text.").arg(misfit));
            continue;
        }
        if (embeddings.size() == ModelParts::max_embeddings)
            throw bad_input(std::format("A picture can have {} embeddings.", ModelParts::max_embeddings),
                            "Leave some out.");
        run.note_file(file.info, file.sha256);
        warn_of_lineage(file, model);
        embeddings.push_back({file.info.name, file.info.path});
    }
}

void PartResolver::warn_of_lineage(const LibraryEntry& adapter, const LibraryEntry& model) {
    if (compared_.emplace(&adapter, &model).second)
        warn(lineage_warning(adapter, model));
}

void PartResolver::warn(const QString& warning) {
    if (!warning.isEmpty() && warnings_.size() < max_part_warnings && !warnings_.contains(warning))
        warnings_ << warning;
}

} // namespace tintype
