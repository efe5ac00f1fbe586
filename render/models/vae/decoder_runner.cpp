#include "render/models/vae/decoder_runner.h"

namespace tintype::vae {
namespace {

Shape latent_shape(const Decoder& decoder, int height, int width) {
    return {1, height, width, padded_channels(decoder.config().latent_channels)};
}

} // namespace

DecoderGraph::DecoderGraph(const Decoder& decoder, DType activations, int height, int width) : Graph(activations) {
    output(decoder(input(latent_shape(decoder, height, width))));
}

DecoderRunner::DecoderRunner(Residency& residency, const Decoder& decoder, int height, int width,
                             const std::stop_token& stop)
    : latent_scale_(decoder.config().latent_scale),
      executable_(residency.load(Stage::decoder,
                                 DecoderGraph(decoder, residency.device().tier().activations, height, width),
                                 {Array(residency.device(), latent_shape(decoder, height, width))}, stop)) {}

std::vector<float> DecoderRunner::operator()(std::span<const float> latent, const std::stop_token& stop) {
    std::vector<float> unscaled(latent.size());
    std::ranges::transform(latent, unscaled.begin(), [&](float value) { return value / latent_scale_; });
    executable_.input(0).write_planes(unscaled);
    executable_.run(stop);
    return executable_.output().read_planes(picture_channels);
}

} // namespace tintype::vae
