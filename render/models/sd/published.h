#pragma once

#include "render/models/model.h"

namespace tintype::sd {

// The published models at their true shapes, with the source's weights.
std::unique_ptr<Model> published_sd15(nn::Source& source);
std::unique_ptr<Model> published_sdxs(nn::Source& source);
std::unique_ptr<Model> published_sd21(nn::Source& source);
std::unique_ptr<Model> published_sdxl(nn::Source& source);
std::unique_ptr<Model> published_vega(nn::Source& source);

} // namespace tintype::sd
