#include "app/prompts/prompt_names.h"

#include "app/batch/near_name.h"
#include "app/support/text.h"

#include <QCoreApplication>

namespace tintype {

PromptNames::PromptNames(LibraryPtr known, const ModelInfo& model)
    : library(std::move(known)), language(language_model_of(model.family)) {
    if (!library)
        return;
    loras = library->fitting("lora", model);
    for (const LibraryEntry* entry : loras)
        folded_loras_ << to_qt(entry->info.name).toCaseFolded();
    for (const LibraryEntry* entry : library->fitting("embedding", model))
        add_embedding(*entry);
}

void PromptNames::add_embedding(const LibraryEntry& entry) {
    const QString name = to_qt(entry.info.name).toCaseFolded();
    if (folded_embeddings_.contains(name))
        return;
    folded_embeddings_ << name;
    embeddings.push_back({entry.info.name});
    embedding_files.push_back(&entry);
}

// The editor asks at every key, and the library compares each of its entries in several ways.
bool PromptNames::has_lora(const QString& name) const {
    return folded_loras_.contains(name.toCaseFolded()) || (library && !library->named(name, "lora").empty());
}

QString distinct_name(const LibraryEntry& entry, const Library& library) {
    const QString name = to_qt(entry.info.name);
    // "/ink" names the one that is in no subfolder.
    return library.named(name, entry.info.kind).size() < 2 ? name : entry.subfolder + '/' + name;
}

QString suggestion_for(const QString& name, std::string_view kind, const Library& library) {
    QStringList names;
    for (const LibraryEntry& entry : library.entries())
        if (entry.info.kind == kind)
            names << to_qt(entry.info.name);
    const QString near = near_name(name, names);
    return near.isEmpty() ? near : QCoreApplication::translate("PromptNames", " Did you mean \"%1\"?").arg(near);
}

QString unknown_lora(const QString& name, const Library& library) {
    return QCoreApplication::translate("PromptNames", "The library has no LoRA \"%1\", so its tag is left out.")
               .arg(name.left(80)) +
           suggestion_for(name, "lora", library);
}

} // namespace tintype
