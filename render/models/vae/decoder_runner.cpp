#include "render/models/vae/decoder_runner.h"

#include "render/canvas/pixels.h"
#include "render/plan/bands.h"

namespace tintype::vae {
namespace {

/// A band takes at most half of the room; weights, scratch and the finished picture have the rest.
constexpr std::uint64_t band_share = 2;
/// Large enough for halos not to count.
constexpr std::uint64_t max_band_bytes = std::uint64_t{256} << 20;

Shape latent_shape(const Decoder& decoder, int height, int width) {
    return {1, height, width, padded_channels(decoder.latent_channels())};
}

} // namespace

std::uint64_t band_bytes(Residency& residency) {
    return std::min({residency.room() / band_share, max_band_bytes, residency.caution().block_bytes,
                     residency.device().limits().max_buffer_bytes});
}

void require_room_for_bands(Residency& residency, const Graph& graph) {
    residency.require_room(band_share * least_band_bytes(graph));
}

DecoderGraph::DecoderGraph(const Decoder& decoder, DType activations, int height, int width) : Graph(activations) {
    output(decoder(input(latent_shape(decoder, height, width))));
}

void DecoderGraph::require_room(Residency& residency) const {
    if (!residency.has_room(*this))
        require_room_for_bands(residency, *this);
}

DecoderRunner::DecoderRunner(Residency& residency, const Decoder& decoder, int height, int width,
                             const std::stop_token& stop)
    : residency_(residency), decoder_(decoder), graph_(decoder, residency.activations(Stage::decoder), height, width),
      latent_(residency.device(), latent_shape(decoder, height, width), graph_.activations()) {
    if (residency.has_room(graph_))
        whole_.emplace(residency.load(Stage::decoder, graph_, {latent_}, stop));
}

Array DecoderRunner::run(std::span<const float> latent, const std::stop_token& stop) {
    std::vector input(latent.begin(), latent.end());
    decoder_.before(input, latent_.shape().width);
    latent_.write_planes(input);
    if (whole_) {
        whole_->run(stop);
        return whole_->output();
    }
    residency_.evict_all();
    return evaluate_in_bands(residency_, Stage::decoder, graph_, latent_, band_bytes(residency_), stop);
}

std::vector<float> DecoderRunner::operator()(std::span<const float> latent, const std::stop_token& stop) {
    std::vector<float> planes = run(latent, stop).read_planes(picture_channels);
    decoder_.after(planes);
    return planes;
}

Pixels DecoderRunner::pixels(std::span<const float> latent, const std::stop_token& stop) {
    const Array output = run(latent, stop);
    Pixels picture = Pixels::black(output.shape().width, output.shape().height);
    output.read_lines(picture_channels, [&](std::size_t line, std::span<float> values) {
        decoder_.after(values);
        require_finite(values, "The decoder");
        to_levels(values, -1, picture.at(0, static_cast<int>(line)));
    });
    return picture;
}

} // namespace tintype::vae
