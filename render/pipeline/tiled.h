#pragma once

#include "render/canvas/tiles.h"
#include "render/sampling/sampler.h"

// For pictures far larger than a model has learnt to draw. One sampler runs over the whole latent, and at every call
// the denoiser's answers for overlapping tiles are faded into each other, so the tiles cannot drift apart.

namespace tintype {

/// The same settings at the size that the denoiser sees.
Settings as_one_tile(Settings settings);

/// From a denoiser for that size to one for the settings' own.
Denoise in_tiles(Denoise denoise, const Settings& settings);

/// In the latent of a picture of that size. There is only one unless it is `tiled`: attention over a whole poster would
/// take the autoencoder longer than all the steps.
std::vector<Tile> autoencoder_tiles(int width, int height, bool tiled);

} // namespace tintype
