#include "render/models/upscale/compact.h"

#include <format>

namespace tintype::upscale {

Compact::Compact(nn::StoredSource& source, int scale) : scale_(scale) {
    const nn::Parameters body = nn::Parameters(source) / "body";
    const auto exists = [&](std::size_t index) { return source.has_module(std::format("body.{}", index)); };
    int in = 3;
    for (std::size_t i = 0; exists(i); i += 2) {
        const int out = source.dimension(std::format("body.{}.weight", i), 0);
        layers_.push_back({{body / i, std::exchange(in, out), out},
                           exists(i + 2) ? (body / (i + 1)).values("weight", out) : std::vector<float>()});
    }
}

Tensor Compact::operator()(FedGraph& graph, Tensor x) const {
    for (const Layer& layer : layers_) {
        x = layer.conv(x);
        if (layer.slopes.empty())
            continue;
        const int width = x.shape().channels;
        std::vector<float> below = layer.slopes, beyond;
        below.resize(static_cast<std::size_t>(width));
        std::ranges::transform(below, std::back_inserter(beyond), [](float slope) { return 1 - slope; });
        const Tensor straight = x * graph.given(below, width);
        x = relu(x) * graph.given(beyond, width) + straight;
    }
    return x;
}

} // namespace tintype::upscale
