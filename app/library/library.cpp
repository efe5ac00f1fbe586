#include "app/library/library.h"

#include "app/library/lineages.h"
#include "app/library/shared_parts.h"
#include "app/support/text.h"
#include "render/weights/layout.h"
#include "render/weights/vae_lineage.h"

#include <QCoreApplication>

#include <algorithm>

namespace tintype {
namespace {

constexpr qsizetype min_hash_digits = 8;

bool is_of_kind(const LibraryEntry& entry, std::string_view kind) {
    return kind == "checkpoint" ? entry.is_model() : entry.info.kind == kind;
}

bool fits(const ModelInfo& part, const ModelInfo& model) {
    if (part.kind == "vae")
        return part.latent_channels == model.latent_channels &&
               !is_foreign_lineage(part.vae_lineage, model.family, model.vae_lineage);
    if (part.kind == "text-encoder")
        return std::ranges::find_first_of(part.text_encoders, model.text_encoders) != part.text_encoders.end();
    if (part.kind == "embedding" && transformer_of(model.family))
        return false;
    return part.family.empty() || part.family == model.family;
}

// The VAEs of SD1 and SDXL cannot stand in for each other. Where the lineage is unknown, the name is a hint.
bool is_named_for_another_family(const LibraryEntry& part, const ModelInfo& model) {
    const auto says_xl = [&] { return (part.subfolder + to_qt(part.info.name)).contains("xl", Qt::CaseInsensitive); };
    return part.info.kind == "vae" && says_xl() != (model.family == "sdxl");
}

} // namespace

void LibraryEntry::apply(const ModelMarks& new_marks) {
    marks = new_marks;
    favourite = marks.favourite;
    title = published.title;
    lineage = marks.lineage.value_or(published.lineage);
    triggers = marks.triggers.value_or(published.triggers);
    weight = marks.weight.value_or(published.weight);
    parts = marks.parts;
    info.defaults = marks.defaults.value_or(defaults_for_lineage(lineage, own_defaults));
    info.defaults.side = std::max(1, info.defaults.side / info.size_multiple) * info.size_multiple;
}

Library::Library(std::vector<LibraryEntry> entries) : entries_(std::move(entries)) {
    for (LibraryEntry& entry : entries_)
        share_parts(entry, entries_);
}

LibraryEntry Library::entry_for(const std::filesystem::path& path) const {
    const LibraryEntry* known = at(path);
    if (known && known->info.path == path && known->problem.isEmpty())
        return *known;
    LibraryEntry entry = read_entry(path);
    if (known)
        entry.sha256 = known->sha256;
    share_parts(entry, entries_);
    return entry;
}

const LibraryEntry* Library::at(const std::filesystem::path& path) const {
    auto found = std::ranges::find_if(entries_, [&](const LibraryEntry& entry) { return entry.info.path == path; });
    if (std::error_code missing; found == entries_.end() && !path.empty())
        if (const auto real = std::filesystem::canonical(path, missing); !missing)
            found = std::ranges::find(entries_, real, &LibraryEntry::real_path);
    return found == entries_.end() ? nullptr : &*found;
}

std::vector<const LibraryEntry*> Library::named(const QString& name, std::string_view kind) const {
    const QString ending = '/' + name.trimmed().replace('\\', '/').normalized(QString::NormalizationForm_C);
    const auto ends = [&](const QString& path) {
        return path.normalized(QString::NormalizationForm_C).endsWith(ending, Qt::CaseInsensitive);
    };
    std::vector<const LibraryEntry*> by_name, by_alias;
    for (const LibraryEntry& entry : entries_) {
        if (!is_of_kind(entry, kind) || ending.size() == 1)
            continue;
        const QString folder = '/' + entry.subfolder + '/';
        const bool is_file = entry.info.path.has_extension();
        if (ends(folder + to_qt(entry.info.name)) || (is_file && ends(folder + path_to_qt(entry.info.path.filename()))))
            by_name.push_back(&entry);
        else if (ends('/' + entry.published.alias) || ends(folder + path_to_qt(entry.info.path.filename())))
            by_alias.push_back(&entry);
    }
    return by_name.empty() ? by_alias : by_name;
}

const LibraryEntry* Library::with_hash(const QString& hash) const {
    QString digits = hash.trimmed().toLower();
    if (digits.startsWith("sha256:") || digits.startsWith("0x"))
        digits.remove(0, digits.startsWith('s') ? 7 : 2);
    if (digits.size() < min_hash_digits)
        return nullptr;
    const auto begins = [&](const QString& whole) { return whole.startsWith(digits); };
    auto found = std::ranges::find_if(
        entries_, [&](const LibraryEntry& entry) { return begins(entry.sha256) || begins(entry.tensor_sha256); });
    if (found == entries_.end())
        found = std::ranges::find_if(
            entries_, [&](const LibraryEntry& entry) { return std::ranges::any_of(entry.published.hashes, begins); });
    return found == entries_.end() ? nullptr : &*found;
}

std::vector<const LibraryEntry*> Library::fitting(std::string_view kind, const ModelInfo& model) const {
    const LibraryEntry* own = at(model.path);
    const QString lineage = own ? own->lineage : QString();
    std::vector<const LibraryEntry*> found;
    for (const LibraryEntry& entry : entries_)
        if (is_of_kind(entry, kind) && fits(entry.info, model))
            found.push_back(&entry);
    std::ranges::stable_sort(found, {}, [&](const LibraryEntry* entry) {
        return std::tuple(!entry->favourite, is_named_for_another_family(*entry, model), entry->lineage != lineage);
    });
    return found;
}

QString lineage_warning(const LibraryEntry& adapter, const LibraryEntry& model) {
    const Lineage* wanted = find_lineage(adapter.lineage);
    const Lineage* present = find_lineage(model.lineage);
    if (!wanted || (present && present->kin == wanted->kin))
        return {};
    const QString adapter_name = to_qt(adapter.info.name), model_name = to_qt(model.info.name);
    if (!present)
        return QCoreApplication::translate("Library", "%1 was made for %2 models, and %3 is not marked as one.")
            .arg(adapter_name, to_qt(wanted->label), model_name);
    return QCoreApplication::translate("Library", "%1 was made for %2 models, and %3 descends from %4.")
        .arg(adapter_name, to_qt(wanted->label), model_name, to_qt(present->label));
}

} // namespace tintype
