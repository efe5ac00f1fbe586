#include "app/downloads/outlook.h"

#include "app/support/durations.h"

#include <QRegularExpression>

namespace tintype {
namespace {

using Fit = PictureForecast::Fit;

/// A newcomer would rather have a lesser model than wait longer.
constexpr double bearable_seconds = 30;

/// By a file's name, the nearest of the types in which the worker makes up weights.
constexpr std::pair<const char*, const char*> named_types[] = {
    {R"((?<![a-z])q[234](?!\d))", "q4_k"},
    {R"((?<![a-z])q[56](?!\d))", "q5_k"},
    {R"((?<![a-z])q8(?!\d))", "q8_0"},
    {"fp8|e4m3|e5m2", "f8"},
};

QString outlook_tr(const char* text) {
    return QCoreApplication::translate("Outlook", text);
}

std::string stored_type(const RemoteFile& file) {
    for (const auto& [pattern, type] : named_types)
        if (file.path.contains(QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption)))
            return type;
    return "f16";
}

/// The file of its largest text encoder, which may be the model's own.
const RemoteFile& text_encoder_of(const Offer& offer) {
    return *std::ranges::max_element(offer.files, {}, [](const RemoteFile& file) {
        return file.path.startsWith(subfolder_for("text-encoder")) ? file.bytes : 0;
    });
}

} // namespace

QString fit_text(const PictureForecast& forecast, const DeviceEntry& device) {
    const bool on_processor = device.kind == "cpu";
    if (forecast.fit == Fit::too_large)
        return outlook_tr(on_processor ? "Too large for this computer's memory" : "Too large for this card");
    if (forecast.reads_disk)
        return outlook_tr("Larger than this computer's memory, so it waits for the disk");
    if (forecast.fit == Fit::streams)
        return outlook_tr(on_processor ? "Runs, but does not fit the free memory"
                                       : "Runs, streamed through this card's memory");
    return outlook_tr(on_processor ? "Fits this computer's memory" : "Fits this card");
}

Foreseen outlook_for(const Catalogue& catalogue, const Offer& offer, const Computer& computer) {
    const Workload* work = catalogue.workload_of(offer);
    if (!work || !offer.is_model() || offer.files.empty() || !computer.device)
        return {};
    const Settings settings{
        .steps = work->steps, .cfg = work->cfg, .schedule = "simple", .width = work->side, .height = work->side};
    return computer.foresee({settings, computer.choice, work->shapes.toStdString(), stored_type(offer.files.front()),
                             stored_type(text_encoder_of(offer))},
                            *computer.device);
}

Suggestion suited_offer(const Catalogue& catalogue, const QString& id, const Computer& computer) {
    const std::vector<const Offer*> offers = catalogue.quantisations(id);
    for (const Offer* offer : offers) {
        if (offer == offers.back())
            return {offer};
        const auto [forecast, pending] = outlook_for(catalogue, *offer, computer);
        if (pending)
            return {.pending = true};
        if (forecast && forecast->fit == Fit::fits && !forecast->reads_disk)
            return {offer};
    }
    return {};
}

// Quantisations hardly differ in speed, so a model is judged by its smallest.
Suggestion best_offer(const Catalogue& catalogue, const Computer& computer) {
    QString quickest;
    std::pair least{true, HUGE_VAL};
    for (const QString& id : catalogue.first_choices) {
        const std::vector<const Offer*> offers = catalogue.quantisations(id);
        const auto [forecast, pending] = offers.empty() ? Foreseen() : outlook_for(catalogue, *offers.back(), computer);
        if (pending)
            return {.pending = true};
        if (!forecast || forecast->fit == Fit::too_large)
            continue;
        if (!forecast->reads_disk && forecast->seconds <= bearable_seconds)
            return suited_offer(catalogue, id, computer);
        if (const std::pair wait{forecast->reads_disk, forecast->seconds}; wait < least)
            std::tie(quickest, least) = std::pair(id, wait);
    }
    return suited_offer(catalogue, quickest, computer);
}

QString kind_text(const Catalogue& catalogue, const Offer& offer) {
    const QString kind = offer.kind == "lora"                                 ? "LoRA"
                         : offer.kind == "vae"                                ? "VAE"
                         : offer.kind.isEmpty()                               ? outlook_tr("file")
                         : offer.kind == "denoiser" && offer.files.size() > 1 ? outlook_tr("with its parts")
                                                                              : QString(offer.kind).replace('-', ' ');
    const Workload* work = catalogue.workload_of(offer);
    return work ? work->title + ' ' + kind : kind;
}

QStringList offer_facts(const Catalogue& catalogue, const Offer& offer, const Computer& computer,
                        const Library* library) {
    QString size = offer.bytes() > 0 ? size_text(offer.bytes()) : outlook_tr("Size not stated");
    if (const qint64 lacking = library ? bytes_lacking(catalogue, *library, offer) : 0;
        lacking > 0 && size_text(lacking) != size)
        size = outlook_tr("%1, of which %2 is not here yet").arg(size, size_text(lacking));
    QStringList facts{size, offer.licence.isEmpty() ? outlook_tr("Licence not stated") : offer.licence};
    if (offer.gated)
        facts << outlook_tr("Needs a token");
    const std::optional forecast = outlook_for(catalogue, offer, computer).forecast;
    if (forecast)
        facts << fit_text(*forecast, *computer.device);
    if (forecast && forecast->fit != Fit::too_large)
        facts << outlook_tr("%1 a picture at %2×%2")
                     .arg(duration_text(forecast->seconds))
                     .arg(catalogue.workload_of(offer)->side);
    return facts;
}

} // namespace tintype
