#include "render/models/flow/modulation.h"

#include "render/nn/sinusoid.h"

namespace tintype::flow {

Tensor Modulation::operator()(Tensor embedding) const {
    std::map<Activation, Tensor> inputs{{Activation::none, embedding}};
    std::vector<Tensor> parts;
    for (const auto& [layer, before] : layers_) {
        if (!inputs.contains(before))
            inputs[before] = activate(embedding, before);
        parts.push_back(layer(inputs[before]));
    }
    return embedding.graph->concatenate(parts);
}

void Modulation::finish(std::span<float> row) const {
    for (const auto& [columns, use] : runs_)
        for (float& y : row.subspan(static_cast<std::size_t>(columns.first), static_cast<std::size_t>(columns.count)))
            y = use.factor * (use.bounded ? std::tanh(y) : y) + use.offset;
}

Tensor Embedder::operator()(FedGraph& graph, std::span<const double> numbers) const {
    std::vector<float> sinusoids;
    for (const double number : numbers)
        nn::append_sinusoid(sinusoids, 1000 * number, sinusoid_width);
    return (*this)(graph.given(sinusoids, sinusoid_width));
}

} // namespace tintype::flow
