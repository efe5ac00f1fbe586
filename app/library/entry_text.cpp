#include "app/library/entry_text.h"

#include "app/library/lineages.h"
#include "app/library/models.h"
#include "app/support/text.h"
#include "render/weights/fittings.h"
#include "render/weights/layout.h"

#include <QCoreApplication>

#include <algorithm>

namespace tintype {
namespace {

struct EntryText {
    Q_DECLARE_TR_FUNCTIONS(EntryText)
};

struct KindWords {
    std::string_view kind;
    const char* one;
    const char* many;
};

constexpr KindWords kind_words[] = {
    {"checkpoint", "checkpoint", "checkpoints"},
    {"denoiser", "denoiser", "denoisers"},
    {"lora", "LoRA", "LoRAs"},
    {"embedding", "embedding", "embeddings"},
    {"vae", "VAE", "VAEs"},
    {"text-encoder", "text encoder", "text encoders"},
    {"controlnet", "ControlNet", "ControlNets"},
    {"upscaler", "upscaler", "upscalers"},
    {"", "unreadable file", "unreadable files"},
};

const KindWords& words_for(std::string_view kind) {
    return *std::ranges::find(kind_words, std::end(kind_words) - 1, kind, &KindWords::kind);
}

QString capitalised(const QString& text) {
    return text.left(1).toUpper() + text.mid(1);
}

} // namespace

QStringList model_kinds() {
    QStringList kinds;
    for (const KindWords& words : kind_words)
        kinds << to_qt(words.kind);
    return kinds;
}

QString kind_heading(const QString& kind) {
    return capitalised(EntryText::tr(words_for(kind.toStdString()).many));
}

QString family_tag(std::string_view family) {
    const Layout* layout = layout_of(family);
    return to_qt(layout ? layout->short_label : family);
}

QString entry_summary(const LibraryEntry& entry) {
    const Lineage* lineage = find_lineage(entry.lineage);
    const QString descent = entry.info.tiny ? EntryText::tr("tiny")
                            : lineage       ? to_qt(lineage->label)
                                            : family_tag(entry.info.family);
    return capitalised((descent + ' ' + EntryText::tr(words_for(entry.info.kind).one)).trimmed());
}

QString obstacle_of(const LibraryEntry& entry) {
    if (!entry.is_model() && !entry.info.unsupported.empty())
        return EntryText::tr("It has %1, which Tintype does not support yet.").arg(to_qt(entry.info.unsupported));
    try {
        if (entry.is_model())
            require_choosable(entry.info);
    } catch (const Error& error) {
        return to_qt(error.what()).replace(path_to_qt(entry.info.path), EntryText::tr("It"));
    }
    return QString(entry.problem).replace(path_to_qt(entry.info.path), EntryText::tr("The file"));
}

QString still_missing(const LibraryEntry& entry) {
    QStringList parts;
    for (const TextEncoderType& type : entry.unfound_text_encoders)
        parts << EntryText::tr("a text encoder (%1)").arg(to_qt(type.label()));
    for (const std::string& part : entry.info.missing) {
        if (part == "vae" && entry.parts.vae.empty())
            parts << EntryText::tr("a %1").arg(to_qt(vae_label(entry.info.family)));
        else if (part != "vae" && parts.isEmpty() && entry.parts.text_encoders.empty())
            parts << to_qt(kind_label(part));
    }
    return parts.isEmpty() ? QString() : EntryText::tr("It needs %1.").arg(parts.join(EntryText::tr(" and ")));
}

QString what_was_added(const Library& library, const std::filesystem::path& path) {
    if (const LibraryEntry* entry = library.at(path))
        return EntryText::tr("Added %1: %2.").arg(to_qt(entry->info.name), entry_summary(*entry));
    const QString inside = path_to_qt(path / "");
    QStringList counts;
    for (const KindWords& words : kind_words) {
        const auto count = std::ranges::count_if(library.entries(), [&](const LibraryEntry& entry) {
            return entry.info.kind == words.kind &&
                   (path_to_qt(entry.info.path).startsWith(inside) || path_to_qt(entry.real_path).startsWith(inside));
        });
        if (count > 0)
            counts << QString("%L1 %2").arg(count).arg(EntryText::tr(count == 1 ? words.one : words.many));
    }
    const QString name = path_to_qt(path.filename());
    return counts.isEmpty() ? EntryText::tr("Added the folder %1, which has no further models so far.").arg(name)
                            : EntryText::tr("Added the folder %1: %2.").arg(name, counts.join(", "));
}

} // namespace tintype
