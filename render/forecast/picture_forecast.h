#pragma once

#include <cstdint>

// Plain data, so that the app need not link the engine.

namespace tintype {

/// What a picture would take on a device that has nothing else to do.
struct PictureForecast {
    enum class Fit : std::uint8_t {
        fits,      ///< The denoiser's weights stay on the device through all steps.
        streams,   ///< Some of them cross the bus in every step.
        too_large, ///< It will not run, and no other figure is set.
    };

    Fit fit = Fit::too_large;
    std::uint64_t peak_bytes = 0; ///< As the driver would count it.
    /// Whether the weights that every picture reads again are more than the computer's memory can keep. They then come
    /// from the disk, whose time is not counted.
    bool reads_disk = false;

    double seconds = 0;       ///< For a picture with a new prompt, after another of the same model.
    double first_seconds = 0; ///< For the first, which uploads all weights.
    double step_seconds = 0;  ///< For one call of the denoiser.
    double decode_seconds = 0;
};

} // namespace tintype
