#include "render/pipeline/tiled.h"

#include "render/models/vae/decoder.h"

namespace tintype {
namespace {

/// Transformers, and FLUX.2's autoencoder, go by patches of this side.
constexpr int latent_patch = 2;

} // namespace

Settings as_one_tile(Settings settings) {
    if (settings.tile > 0) {
        settings.width = std::min(settings.width, settings.tile);
        settings.height = std::min(settings.height, settings.tile);
    }
    return settings;
}

Denoise in_tiles(Denoise denoise, const Settings& settings) {
    if (settings.tile == 0)
        return denoise;
    constexpr int scale = vae::pixels_per_latent;
    const int width = settings.width / scale, height = settings.height / scale, side = settings.tile / scale;
    const std::vector tiles = tiles_of(width, height, {side, side / 4, latent_patch, false});
    return [=, denoise = std::move(denoise)](std::span<const float> x, double sigma, std::size_t step) {
        Latent denoised(x.size());
        for (const Tile& tile : tiles)
            tile.lay(denoise(cropped(x, width, height, tile), sigma, step), denoised, width, height);
        return denoised;
    };
}

std::vector<Tile> autoencoder_tiles(int width, int height, bool tiled) {
    constexpr int scale = vae::pixels_per_latent, side = 160, overlap = 32;
    return tiles_of(width / scale, height / scale, {tiled ? side : Settings::max_enlarged_side, overlap, latent_patch});
}

} // namespace tintype
