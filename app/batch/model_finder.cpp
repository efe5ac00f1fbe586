#include "app/batch/model_finder.h"

#include "app/batch/missing_parts.h"
#include "app/library/models.h"
#include "app/library/shared_parts.h"
#include "app/prompts/prompt_names.h"
#include "app/support/text.h"
#include "render/adapters/embedding.h"
#include "render/adapters/lora.h"

#include <QFileInfo>

#include <format>

namespace tintype {
namespace {

/// "LoRA" for "lora".
std::string_view bare_label(std::string_view kind) {
    const std::string_view label = kind_label(kind);
    return label.substr(label.find(' ') + 1);
}

/// Leaves those that fit the model, if any do, and one of each set of copies.
void narrow_down(std::vector<const LibraryEntry*>& found, const std::vector<const LibraryEntry*>& fitting) {
    const auto misfits = [&](const LibraryEntry* entry) { return std::ranges::count(fitting, entry) == 0; };
    if (std::ranges::all_of(found, misfits))
        found.resize(1);
    else
        std::erase_if(found, misfits);
    const LibraryEntry* first = found.front();
    std::erase_if(found, [first](const LibraryEntry* entry) {
        return entry != first && !entry->sha256.isEmpty() && entry->sha256 == first->sha256;
    });
}

} // namespace

ModelFinder::ModelFinder(Preferences preferences, LibraryPtr library)
    : preferences_(std::move(preferences)), library_(std::move(library)) {}

const LibraryPtr& ModelFinder::library() {
    if (!library_ || library_->entries().empty())
        library_ = read_library(preferences_);
    return library_;
}

const LibraryEntry& ModelFinder::entry(const std::filesystem::path& path) {
    if (const auto found = entries_.find(path); found != entries_.end())
        return found->second;
    return entries_.emplace(path, library()->entry_for(path)).first->second;
}

const LibraryEntry& ModelFinder::model(const QString& typed) {
    if (const auto found = models_.find(typed); found != models_.end())
        return *found->second;
    const std::vector same_name = library()->named(typed, "checkpoint");
    const bool plain = same_name.size() == 1 && !QFileInfo::exists(typed);
    const LibraryEntry& model = entry(plain ? same_name[0]->info.path : find_model(typed, preferences_));
    models_.emplace(typed, &model);
    return model;
}

void ModelFinder::assign(Run& run, const QString& typed) {
    const ModelInfo& info = model(typed).info;
    run.settings.model = info.path;
    run.model_name = info.name;
}

const LibraryEntry& ModelFinder::part(const QString& typed, std::string_view kind, const LibraryEntry& model) {
    const std::tuple key{typed, std::string(kind), &model};
    if (const auto found = parts_.find(key); found != parts_.end())
        return *found->second;
    // A folder of pictures that happens to have a LoRA's name must not hide the LoRA.
    const QFileInfo place(typed);
    const LibraryEntry* found = place.isFile() || place.isAbsolute() ? nullptr : named(typed, kind, model);
    if (!found && !place.exists())
        throw unknown_part(typed, kind);
    if (!found)
        found = &entry(path_from_qt(place.absoluteFilePath()));
    if (found->info.kind != kind && ((kind != "vae" && kind != "text-encoder") || !lends_parts(found->info)))
        throw bad_input(std::format("{} is {}, not {}.", quoted_path(found->info.path), kind_label(found->info.kind),
                                    kind_label(kind)),
                        std::format("Choose a file that holds only {}.", kind_label(kind)));
    parts_.emplace(key, found);
    return *found;
}

Error ModelFinder::unknown_part(const QString& typed, std::string_view kind) {
    if (const std::vector damaged = library()->named(typed, ""); !damaged.empty())
        return bad_input(damaged[0]->problem.toStdString());
    const std::string said = std::format("There is no {} {}.", bare_label(kind), in_quotes(typed.toStdString()));
    if (QFileInfo(typed).isAbsolute())
        return bad_input(said, "It may have been moved, or its disk may not be connected.");
    return bad_input(said + suggestion_for(typed, kind, *library()).toStdString(),
                     "Give its path, or put it in " + quoted_path(preferences_.models()) + '.');
}

const LibraryEntry* ModelFinder::named(const QString& name, std::string_view kind, const LibraryEntry& model) {
    const std::tuple key{name, std::string(kind), &model};
    if (const auto found = names_.find(key); found != names_.end())
        return found->second;
    std::vector<const LibraryEntry*> found = library()->named(name, kind);
    if (found.size() > 1)
        narrow_down(found, library()->fitting(kind, model.info));
    if (found.size() > 1)
        throw bad_input(std::format("{} names both {} and {}.", in_quotes(name.toStdString()),
                                    quoted_path(found[0]->info.path), quoted_path(found[1]->info.path)),
                        "Put its subfolder before the name, as in styles/ink, or choose the file itself.");
    return names_[key] = found.empty() ? nullptr : &entry(found[0]->info.path);
}

void ModelFinder::require_whole(const LibraryEntry& model, const ModelParts& parts) {
    if (whole_.contains({&model, parts.vae, parts.text_encoders}))
        return;
    try {
        require_drawable(model.info, parts);
    } catch (const Error& error) {
        const QString offers = offers_text(missing_parts(model.info, parts, *library()));
        throw Error(error.kind(), error.what(),
                    offers.isEmpty() ? error.fix() : offers.toStdString() + ' ' + error.fix());
    }
    whole_.insert({&model, parts.vae, parts.text_encoders});
}

const Checkpoint& ModelFinder::checkpoint(const LibraryEntry& model, const ModelParts& parts) {
    if (!open_ || std::get<0>(*open_) != &model || std::get<Paths>(*open_) != parts.text_encoders)
        open_.emplace(&model, parts.text_encoders,
                      open_checkpoint(model.info.path, {.text_encoders = parts.text_encoders}));
    return std::get<Checkpoint>(*open_);
}

LoraReport ModelFinder::fit_lora(const LibraryEntry& lora, const LibraryEntry& model, const ModelParts& parts) {
    const std::tuple key{&lora, &model, parts.text_encoders};
    if (!fits_.contains(key))
        fits_.emplace(key, check_lora(checkpoint(model, parts), lora.info.path));
    return fits_.at(key);
}

const QString& ModelFinder::embedding_misfit(const LibraryEntry& embedding, const LibraryEntry& model,
                                             const ModelParts& parts) {
    const auto [misfit, is_new] = misfits_.try_emplace({&embedding, &model, parts.text_encoders});
    try {
        if (is_new)
            check_embedding(checkpoint(model, parts), embedding.info.path);
    } catch (const Error& error) {
        misfit->second = error.what();
    }
    return misfit->second;
}

} // namespace tintype
