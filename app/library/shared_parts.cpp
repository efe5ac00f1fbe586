#include "app/library/shared_parts.h"

#include "app/support/text.h"
#include "render/weights/layout.h"

#include <QRegularExpression>

#include <algorithm>

namespace tintype {
namespace {

/// "T5-XXL" and "t5xxl_fp16" then have a part in common.
QString bare_letters(QString text) {
    static const QRegularExpression others("[^a-z0-9]");
    return std::move(text).toLower().remove(others);
}

// Stable Diffusion 3's VAE has the very tensors of FLUX.1's, and would give false colours.
bool is_foreign_vae(const LibraryEntry& vae) {
    static const QRegularExpression others("sd3|stablediffusion3|sana|dcae");
    return bare_letters(vae.subfolder + to_qt(vae.info.name)).contains(others);
}

/// A favourite, then a file by itself, then one that is named as what is wanted, then the least quantised.
std::filesystem::path best_part(std::span<const LibraryEntry> entries, const QString& label, const auto& suits) {
    const auto merit = [wanted = bare_letters(label)](const LibraryEntry& entry) {
        const bool alone = !entry.is_model();
        return std::tuple(alone && entry.favourite, alone, bare_letters(to_qt(entry.info.name)).contains(wanted),
                          entry.bytes);
    };
    const LibraryEntry* best = nullptr;
    for (const LibraryEntry& entry : entries)
        if (entry.info.unsupported.empty() && suits(entry) && (!best || merit(entry) > merit(*best)))
            best = &entry;
    return best ? best->info.path : std::filesystem::path();
}

void share_text_encoders(LibraryEntry& model, std::span<const LibraryEntry> entries) {
    std::vector<std::filesystem::path>& files = model.parts.text_encoders;
    for (const TextEncoderType& type : model.info.missing_text_encoders) {
        // A chosen file that the library lacks may be anything, and is not overruled.
        const auto gives = [&](const std::filesystem::path& file) {
            const auto known = std::ranges::find(entries, file, [](const LibraryEntry& e) { return e.info.path; });
            return known == entries.end() || holds(known->info, type);
        };
        if (std::ranges::any_of(files, gives))
            continue;
        const auto suits = [&](const LibraryEntry& entry) { return holds(entry.info, type); };
        if (std::filesystem::path file = best_part(entries, to_qt(type.label()), suits); !file.empty())
            files.push_back(std::move(file));
        else
            model.unfound_text_encoders.push_back(type);
    }
}

} // namespace

bool lends_parts(const ModelInfo& file) {
    return file.kind == "checkpoint" && transformer_of(file.family) != nullptr;
}

bool holds(const ModelInfo& file, const TextEncoderType& type) {
    return (file.kind == "text-encoder" || lends_parts(file)) && std::ranges::count(file.text_encoders, type) > 0 &&
           std::ranges::count(file.missing_text_encoders, type) == 0;
}

bool holds_vae(const LibraryEntry& entry, int latent_channels) {
    const ModelInfo& file = entry.info;
    return file.latent_channels == latent_channels &&
           (file.kind == "vae" ? !file.tiny && !is_foreign_vae(entry)
                               : lends_parts(file) && std::ranges::count(file.missing, "vae") == 0);
}

void share_parts(LibraryEntry& model, std::span<const LibraryEntry> entries) {
    if (!model.is_model() || !transformer_of(model.info.family) || !model.info.unsupported.empty())
        return;
    model.parts = model.marks.parts;
    model.unfound_text_encoders.clear();
    if (model.parts.vae.empty() && std::ranges::count(model.info.missing, "vae") > 0)
        model.parts.vae = best_part(
            entries, "vae", [&](const LibraryEntry& entry) { return holds_vae(entry, model.info.latent_channels); });
    share_text_encoders(model, entries);
}

} // namespace tintype
