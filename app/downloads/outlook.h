#pragma once

#include "app/devices/forecasts.h"
#include "app/downloads/catalogue.h"

namespace tintype {

/// The device that would draw, and the way to its forecasts.
struct Computer {
    const DeviceEntry* device = nullptr; ///< Null if it is not known yet.
    DeviceChoice choice{};
    std::function<Foreseen(const message::Foresee&, const DeviceEntry&)> foresee{};
};

/// "Fits this card", or what keeps a model from it.
QString fit_text(const PictureForecast& forecast, const DeviceEntry& device);

/// How a model that is not here yet would do, at its usual size and steps. There is none without a device, or for what
/// is not a whole model of a known family.
Foreseen outlook_for(const Catalogue& catalogue, const Offer& offer, const Computer& computer);

struct Suggestion {
    const Offer* offer = nullptr; ///< Null if there is none, or it is pending.
    bool pending = false;
};

/// Of the quantisations of the model or set with that id, the most exact that fits; else the smallest.
Suggestion suited_offer(const Catalogue& catalogue, const QString& id, const Computer& computer);
/// That for the first of the catalogue's first choices that is quick enough, else for the quickest.
Suggestion best_offer(const Catalogue& catalogue, const Computer& computer);

/// "SDXL checkpoint", "LoRA"
QString kind_text(const Catalogue& catalogue, const Offer& offer);
/// Its size, what is left of that beside the library's files, and its licence. Where they are known, also whether it
/// fits and the time for a picture.
QStringList offer_facts(const Catalogue& catalogue, const Offer& offer, const Computer& computer,
                        const Library* library = nullptr);

} // namespace tintype
