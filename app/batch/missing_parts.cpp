#include "app/batch/missing_parts.h"

#include "app/batch/tiny_autoencoders.h"
#include "app/library/shared_parts.h"
#include "app/support/text.h"
#include "render/weights/fittings.h"

#include <QCoreApplication>

#include <ranges>

namespace tintype {
namespace {

constexpr std::size_t max_listed_offers = 5;

struct MissingText {
    Q_DECLARE_TR_FUNCTIONS(MissingParts)
};

} // namespace

std::vector<MissingPart> missing_parts(const ModelInfo& model, const ModelParts& parts, const Library& library) {
    if (model.missing.empty() || !is_supported_family(model.family) || !model.unsupported.empty())
        return {};
    const Checkpoint checkpoint = open_checkpoint(model.path, parts);
    std::vector<MissingPart> missing;
    for (const TextEncoderType& type : missing_text_encoders(checkpoint)) {
        std::vector offers = library.fitting("text-encoder", model);
        std::erase_if(offers, [&](const LibraryEntry* entry) {
            return !holds(entry->info, type) || !entry->info.unsupported.empty();
        });
        missing.push_back({"text-encoder", MissingText::tr("Text encoder (%1)").arg(to_qt(type.label())), offers});
    }
    if (latent_channels(checkpoint.vae) == 0)
        missing.push_back({"vae", to_qt(vae_label(model.family)), fitting_vaes(library, model)});
    return missing;
}

QString offers_text(const std::vector<MissingPart>& missing) {
    QStringList sentences;
    for (const MissingPart& part : missing) {
        QStringList names;
        for (const LibraryEntry* offer : part.offers | std::views::take(max_listed_offers))
            names << to_qt(offer->info.name);
        sentences << (names.isEmpty() ? MissingText::tr("%1: the library has none that fits.").arg(part.label)
                                      : MissingText::tr("%1: %2 would fit.").arg(part.label, names.join(" or ")));
    }
    return sentences.join(' ');
}

} // namespace tintype
