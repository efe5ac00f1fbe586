#pragma once

#include "render/models/upscale/upscaler.h"
#include "render/pipeline/settings.h"

namespace tintype::upscale {

/// For pictures of one size, whose sides are multiples of the upscaler's folding.
std::unique_ptr<FedGraph> graph_for(const Upscaler& upscaler, DType activations, int width, int height);

/// Enlarges by an executable of that graph. Throws not_finite.
Pixels run(const Upscaler& upscaler, Executable& executable, const Pixels& picture, const std::stop_token& stop);

} // namespace tintype::upscale
