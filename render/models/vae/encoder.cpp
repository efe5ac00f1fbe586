#include "render/models/vae/encoder.h"

#include "render/models/vae/decoder_runner.h"
#include "render/plan/bands.h"

namespace tintype::vae {

std::vector<float> encode_picture(Residency& residency, const Encoder& encoder, std::vector<float> planes, int width,
                                  int height, const std::stop_token& stop) {
    const Shape shape{1, height, width, padded_channels(picture_channels)};
    Graph graph(residency.activations(Stage::decoder));
    graph.output(encoder(graph.input(shape)));
    const bool fits = residency.has_room(graph);
    if (!fits) {
        require_room_for_bands(residency, graph);
        residency.evict_all();
    }
    residency.make_way(bytes_of(graph.activations(), static_cast<std::size_t>(shape.rows() * shape.channels)));
    const Array picture(residency.device(), shape, graph.activations());
    encoder.before(planes);
    picture.write_planes(planes);
    const Array output =
        fits ? residency.evaluate(Stage::decoder, graph, {picture}, stop)
             : evaluate_in_bands(residency, Stage::decoder, graph, picture, band_bytes(residency), stop);
    std::vector<float> latent = output.read_planes(encoder.latent_channels());
    encoder.after(latent, output.shape().width);
    return latent;
}

} // namespace tintype::vae
