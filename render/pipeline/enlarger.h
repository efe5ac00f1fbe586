#pragma once

#include "render/models/upscale/upscaler.h"
#include "render/pipeline/settings.h"

namespace tintype {

/// Enlarges pictures as settings say. It keeps the last upscaler, whose weights share the decoder's stage.
class Enlarger {
public:
    /// Opens the settings' upscaler, if that is a model. Throws bad_input.
    void choose(Residency& residency, const Settings& settings);

    /// By the model, in tiles, if there is one and the picture must grow; then by Lanczos' filter to the very size.
    Pixels operator()(Residency& residency, const Pixels& picture, int width, int height,
                      const std::stop_token& stop) const;

private:
    Pixels by_model(Residency& residency, const Pixels& picture, const std::stop_token& stop) const;

    std::string stamp_;
    std::unique_ptr<upscale::Upscaler> upscaler_;
    bool chosen_ = false;
};

} // namespace tintype
