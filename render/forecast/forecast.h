#pragma once

#include "render/forecast/picture_forecast.h"
#include "render/forecast/speeds.h"
#include "render/models/model.h"

// The planner says where each graph's weights would be, and every step of its plan is costed at the device's measured
// speeds. The device should hold nothing else of ours.

namespace tintype {

/// The sigma of each call that a picture makes of its denoiser.
std::vector<double> denoiser_queries(const Model& model, const Settings& settings);

/// Tells the planner of all that a picture will run.
void announce(Residency& residency, std::span<const Pass> passes);

Pass decoder_pass(Residency& residency, const vae::Decoder& decoder, int latent_height, int latent_width);

/// `calls` is how many calls of the denoiser the passes of that stage make up.
PictureForecast forecast_passes(Residency& residency, Speeds& speeds, std::span<const Pass> passes, std::size_t calls);

/// From the prompt to the pixels, without previews. `reader` is the same model stored in another type, whose text
/// encoders then take the place of its own.
PictureForecast forecast_picture(Residency& residency, Speeds& speeds, const Model& model, const Settings& settings,
                                 const Model* reader = nullptr);

} // namespace tintype
