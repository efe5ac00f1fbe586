#include "render/models/upscale/runner.h"

#include "render/canvas/pixels.h"

namespace tintype::upscale {
namespace {

/// A line of a tensor whose channels hold patches of `side` pixels: red's rows, then green's and blue's.
struct PatchLine {
    int line, patches, side;

    /// Calls back with each value's patch and channel, and its pixel and colour.
    void each(const auto& visit) const {
        for (int colour = 0, channel = 0; colour < 3; ++colour)
            for (int y = 0; y < side; ++y)
                for (int x = 0; x < side; ++x, ++channel)
                    for (int patch = 0; patch < patches; ++patch)
                        visit(patch, channel, patch * side + x, line * side + y, colour);
    }
};

std::vector<float> folded_planes(const Pixels& picture, const Shape& shape, int side) {
    std::vector<float> planes(static_cast<std::size_t>(shape.rows()) * 3 * side * side);
    for (int line = 0; line < shape.height; ++line)
        PatchLine{line, shape.width, side}.each([&](int patch, int channel, int x, int y, int colour) {
            planes[(channel * shape.height + line) * shape.width + patch] =
                static_cast<float>(picture.at(x, y)[colour]) / 255;
        });
    return planes;
}

} // namespace

std::unique_ptr<FedGraph> graph_for(const Upscaler& upscaler, DType activations, int width, int height) {
    const int side = upscaler.fittings().folding;
    auto graph = std::make_unique<FedGraph>(activations);
    graph->output(upscaler(*graph, graph->input({1, height / side, width / side, padded_channels(3 * side * side)})));
    return graph;
}

Pixels run(const Upscaler& upscaler, Executable& executable, const Pixels& picture, const std::stop_token& stop) {
    const auto fittings = upscaler.fittings();
    executable.input(0).write_planes(folded_planes(picture, executable.input(0).shape(), fittings.folding));
    executable.run(stop);

    Pixels enlarged = Pixels::black(picture.width * fittings.scale, picture.height * fittings.scale);
    const int side = fittings.unfolding, channels = 3 * side * side;
    executable.output().read_lines(channels, [&](std::size_t index, std::span<const float> values) {
        const auto line = static_cast<int>(index);
        require_finite(values, "The upscaler");
        if (side == 1 && !fittings.adds_input)
            return to_levels(values, 0, enlarged.at(0, line));
        PatchLine{line, enlarged.width / side, side}.each([&](int patch, int channel, int x, int y, int colour) {
            const int base = fittings.adds_input ? picture.at(x / fittings.scale, y / fittings.scale)[colour] : 0;
            enlarged.at(x, y)[colour] = to_level(255 * values[patch * channels + channel] + static_cast<float>(base));
        });
    });
    return enlarged;
}

} // namespace tintype::upscale
