#include "app/batch/tiny_autoencoders.h"

#include "app/support/text.h"
#include "render/weights/layout.h"

#include <QRegularExpression>

namespace tintype {
namespace {

/// CLIP-L's. A smaller model of these families, such as the starter, has latents of its own.
constexpr int least_text_width = 768;

/// By their published names.
constexpr std::pair<const char*, const char*> tiny_hashes[] = {
    {"taesdxl", "ff4824aca94dd6111e0340fa749347fb74101060d9712cb5ef1ca8f1cf17502f"},
    {"taesd", "db169d69145ec4ff064e49d99c95fa05d3eb04ee453de35824a6d0f325513549"},
};

/// Those that need more than a search for the name itself, as regular expressions. TAESD3 serves no family here.
constexpr std::pair<const char*, const char*> tiny_spellings[] = {
    {"taesdxl", "tae[-_ ]?(sd)?[-_ ]?xl"},
    {"taesd3", "taesd3"},
    {"taesd", "taesd(?![a-z3]|.*xl)"},
};

/// Its published name. Empty if there is no telling.
std::string_view identify(const LibraryEntry& vae) {
    if (!vae.info.tiny)
        return {};
    for (const auto& [known, sha256] : tiny_hashes)
        if (vae.sha256 == sha256)
            return known;
    const QString name = to_qt(vae.info.name);
    for (const auto& [known, spelling] : tiny_spellings)
        if (name.contains(QRegularExpression(spelling, QRegularExpression::CaseInsensitiveOption)))
            return known;
    for (const Layout& layout : layouts())
        if (layout.transformer && name.contains(to_qt(layout.tiny_autoencoder), Qt::CaseInsensitive))
            return layout.tiny_autoencoder;
    return {};
}

bool serves(std::string_view known, const ModelInfo& model) {
    const Layout* layout = layout_of(model.family);
    return layout != nullptr && layout->tiny_autoencoder == known && !model.text_encoders.empty() &&
           model.text_encoders[0].width >= least_text_width;
}

} // namespace

std::vector<const LibraryEntry*> fitting_vaes(const Library& library, const ModelInfo& model) {
    std::vector vaes = library.fitting("vae", model);
    std::erase_if(vaes, [&](const LibraryEntry* vae) {
        const std::string_view known = identify(*vae);
        return !known.empty() && !serves(known, model);
    });
    return vaes;
}

std::filesystem::path preview_decoder_for(const Library& library, const ModelInfo& model) {
    for (const LibraryEntry* vae : fitting_vaes(library, model))
        if (!identify(*vae).empty())
            return vae->info.path;
    return {};
}

} // namespace tintype
