#include "render/pipeline/enlarger.h"

#include "render/canvas/tiles.h"
#include "render/models/upscale/runner.h"
#include "render/pipeline/stamps.h"

namespace tintype {
namespace {

/// A tile of this side takes under 1 GB at four times. The side is the same wherever it fits, and so are the pixels.
constexpr int upscaler_tile = 400, least_upscaler_tile = 100;
constexpr int upscaler_overlap = 32;

/// With its last column and row repeated.
Pixels padded_to(const Pixels& picture, int multiple) {
    const auto rounded_up = [&](int side) { return (side + multiple - 1) / multiple * multiple; };
    Pixels padded = Pixels::black(rounded_up(picture.width), rounded_up(picture.height));
    for (int y = 0; y < padded.height; ++y)
        for (int x = 0; x < padded.width; ++x)
            std::copy_n(picture.at(std::min(x, picture.width - 1), std::min(y, picture.height - 1)), 3,
                        padded.at(x, y));
    return padded;
}

} // namespace

void Enlarger::choose(Residency& residency, const Settings& settings) {
    chosen_ = false;
    if (settings.upscaler.empty() || settings.upscaler == Settings::latent_upscaler)
        return;
    if (const std::string stamp = model_stamp(settings.upscaler); stamp != stamp_) {
        if (std::exchange(upscaler_, upscale::open_upscaler(settings.upscaler)))
            residency.evict(Stage::decoder);
        stamp_ = stamp;
    }
    chosen_ = true;
}

Pixels Enlarger::by_model(Residency& residency, const Pixels& picture, const std::stop_token& stop) const {
    const int scale = upscaler_->fittings().scale, folding = upscaler_->fittings().folding;
    const Pixels padded = padded_to(picture, folding);
    std::vector<Tile> tiles;
    std::unique_ptr<FedGraph> graph;
    for (int side = upscaler_tile; side >= least_upscaler_tile && !(graph && residency.has_room(*graph)); side /= 2) {
        tiles = tiles_of(padded.width, padded.height, {side, upscaler_overlap, folding});
        graph = upscale::graph_for(*upscaler_, residency.activations(Stage::decoder), tiles[0].width, tiles[0].height);
    }
    Executable executable = graph->load(residency, Stage::decoder, stop);
    Pixels result = Pixels::black(padded.width * scale, padded.height * scale);
    for (const Tile& tile : tiles)
        tile.enlarged(scale).lay(upscale::run(*upscaler_, executable, cropped(padded, tile), stop), result);
    if (padded.rgb.size() > picture.rgb.size())
        result = cropped(result, {0, 0, picture.width * scale, picture.height * scale});
    return result;
}

Pixels Enlarger::operator()(Residency& residency, const Pixels& picture, int width, int height,
                            const std::stop_token& stop) const {
    // A model that keeps the size is there to restore.
    if (!chosen_ || (width <= picture.width && height <= picture.height && upscaler_->fittings().scale > 1))
        return resized(picture, width, height);
    // The model's own result keeps within the largest picture, if need be by starting smaller.
    const int longer = std::max(picture.width, picture.height) * upscaler_->fittings().scale;
    const auto allowed = [&](std::int64_t side) {
        return static_cast<int>(
            std::max<std::int64_t>(1, side * std::min(longer, Settings::max_enlarged_side) / longer));
    };
    Pixels result = by_model(residency, resized(picture, allowed(picture.width), allowed(picture.height)), stop);
    if (result.width != width || result.height != height)
        result = resized(result, width, height);
    return result;
}

} // namespace tintype
