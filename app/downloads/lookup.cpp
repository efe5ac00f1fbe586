#include "app/downloads/lookup.h"

#include "app/downloads/client.h"

#include <QRegularExpression>

namespace tintype {
namespace {

/// Someone is waiting for the answer.
constexpr int lookup_tries = 3;

struct FamilyHint {
    const char* pattern;
    const char* workload; ///< Null for a family that this release cannot draw with.
};

constexpr FamilyHint family_hints[] = {
    {"klein.*4b", "flux2-klein"},
    {R"(flux.?2|flux.*(?:kontext|fill|canny|depth|redux)|qwen.?image|hunyuan|hidream|\bchroma\b|pixart|auraflow)",
     nullptr},
    {R"(\bwan\b|cascade|(?:\bsd|diffusion)[ _-]?3)", nullptr},
    {"z.?image", "zimage-turbo"},
    {R"(schnell|flux\.1 s\b)", "flux1-schnell"},
    {"flux", "flux1-dev"},
    {"sdxs", "sdxs"},
    {"vega", "vega"},
    {"xl.*lightning|lightning.*xl", "sdxl-lightning"},
    {"xl.?turbo", "sdxl-turbo"},
    {"sd.?turbo", "sd-turbo"},
    {R"(xl(?![a-z])|XLPipeline|pony|illustrious|noobai)", "sdxl"},
    {R"((?:\bsd|diffusion)[ _-]?v?2|\bv2-1)", "sd2"},
    {R"((?:\bsd|diffusion)[ _-]?v?1|\bv1-[45]|StableDiffusionPipeline)", "sd1"},
};

/// The catalogue knows its own files better than their names tell.
void improve_from(const Catalogue& catalogue, Offer& offer) {
    for (const Offer& set : catalogue.sets)
        if (set.files.front().sha256 == offer.files.front().sha256)
            std::tie(offer.kind, offer.workload, offer.warning, offer.files.front().path) =
                std::tie(set.kind, set.workload, set.warning, set.files.front().path);
}

} // namespace

void guess_family(Offer& offer, const QStringList& hints) {
    for (const QString& hint : hints) {
        for (const auto& [pattern, workload] : family_hints) {
            if (!hint.contains(QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption)))
                continue;
            if (workload)
                offer.workload = workload;
            else
                offer.warning = "It seems to be of a family that this release of Tintype cannot draw with.";
            return;
        }
    }
}

Choices look_up(const Link& link, const Catalogue& catalogue, const Access& access, const std::stop_token& stop) {
    Access brisk = access;
    brisk.patience.tries = std::min(brisk.patience.tries, lookup_tries);
    brisk.patience.longest_wait = brisk.patience.silence;
    Client client(brisk, stop);
    const auto* on_civitai = std::get_if<CivitaiLink>(&link);
    Choices choices = on_civitai ? look_up_on_civitai(*on_civitai, client)
                                 : look_up_on_hugging_face(std::get<HuggingFaceLink>(link), client);
    for (Offer& offer : choices.offers) {
        improve_from(catalogue, offer);
        if (offer.kind.isEmpty())
            offer.warning = "It does not seem to be a model that Tintype can use.";
    }
    return choices;
}

QUrl page_of(const Link& link) {
    const auto* on_civitai = std::get_if<CivitaiLink>(&link);
    if (!on_civitai)
        return {"https://huggingface.co/" + std::get<HuggingFaceLink>(link).repository};
    const QString start = "https://" + on_civitai->host;
    if (on_civitai->model == 0)
        return {start + "/model-versions/" + QString::number(on_civitai->version)};
    return {start + "/models/" + QString::number(on_civitai->model) +
            (on_civitai->version == 0 ? QString() : "?modelVersionId=" + QString::number(on_civitai->version))};
}

} // namespace tintype
