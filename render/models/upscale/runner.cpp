#include "render/models/upscale/runner.h"

#include "render/canvas/pixels.h"

namespace tintype::upscale {
namespace {

/// A line of a tensor whose channels hold patches of `side` pixels: red's rows, then green's and blue's.
struct PatchLine {
    int line, patches, side, stride;

    /// Calls back with each value's place in the line, and its pixel and colour.
    void each(const auto& visit) const {
        for (int colour = 0, channel = 0; colour < 3; ++colour)
            for (int y = 0; y < side; ++y)
                for (int x = 0; x < side; ++x, ++channel)
                    for (int patch = 0; patch < patches; ++patch)
                        visit(patch * stride + channel, patch * side + x, line * side + y, colour);
    }
};

} // namespace

std::unique_ptr<FedGraph> graph_for(const Upscaler& upscaler, DType activations, int width, int height) {
    const int side = upscaler.fittings().folding;
    auto graph = std::make_unique<FedGraph>(activations);
    graph->output(upscaler(*graph, graph->input({1, height / side, width / side, padded_channels(3 * side * side)})));
    return graph;
}

Pixels run(const Upscaler& upscaler, Executable& executable, const Pixels& picture, const std::stop_token& stop) {
    const auto fittings = upscaler.fittings();
    const Shape in = executable.input(0).shape(), out = executable.output().shape();
    std::vector<float> folded(static_cast<std::size_t>(in.rows() * in.channels));
    for (int line = 0; line < in.height; ++line)
        PatchLine{line, in.width, fittings.folding, in.channels}.each([&](int place, int x, int y, int colour) {
            folded[line * in.width * in.channels + place] = static_cast<float>(picture.at(x, y)[colour]) / 255;
        });
    executable.input(0).write(folded);
    executable.run(stop);

    Pixels enlarged = Pixels::black(picture.width * fittings.scale, picture.height * fittings.scale);
    executable.output().read_lines([&](std::size_t line, std::span<const float> values) {
        require_finite(values, "The upscaler");
        PatchLine{static_cast<int>(line), out.width, fittings.unfolding, out.channels}.each(
            [&](int place, int x, int y, int colour) {
                const int base = fittings.adds_input ? picture.at(x / fittings.scale, y / fittings.scale)[colour] : 0;
                enlarged.at(x, y)[colour] = to_level(255 * values[place] + static_cast<float>(base));
            });
    });
    return enlarged;
}

} // namespace tintype::upscale
