#include "render/models/language/passes.h"

#include "backends/platform/error.h"

#include <algorithm>

namespace tintype::language {
namespace {

/// Beyond this, arithmetic outweighs the copying of weights, and a larger graph only takes their room.
constexpr std::size_t max_texts_in_pass = 16;

std::vector<Array> written_inputs(Device& device, const Graph& graph, std::span<const Rows> values) {
    std::vector<Array> inputs;
    for (const Graph::Value& value : graph.values())
        if (value.storage == Graph::Storage::input)
            inputs.emplace_back(device, value.shape, value.dtype).write(values[static_cast<std::size_t>(value.index)]);
    return inputs;
}

} // namespace

std::vector<Rows> run_passes(Residency& residency, const Network& network, std::span<const Ids> texts,
                             int padded_length, const std::stop_token& stop) {
    std::vector<int> lengths;
    for (const Ids& text : texts) {
        if (text.empty())
            throw failure("text encoder: a text has no tokens.");
        lengths.push_back(padded_length > 0 ? padded_length : static_cast<int>(text.size()));
    }

    std::vector<Rows> outputs;
    for (std::size_t count = max_texts_in_pass; outputs.size() < texts.size();) {
        const std::size_t first = outputs.size();
        count = std::min(count, texts.size() - first);
        const auto graph =
            network.graph(residency.activations(Stage::text_encoder), std::span(lengths).subspan(first, count));
        if (count > 1 && !residency.foresee(Stage::text_encoder, *graph).runs) {
            count = (count + 1) / 2;
            continue;
        }
        std::vector<Rows> values;
        for (std::size_t i = first; i < first + count; ++i)
            std::ranges::move(network.inputs(texts[i], lengths[i]), std::back_inserter(values));
        Executable executable =
            residency.load(Stage::text_encoder, *graph, written_inputs(residency.device(), *graph, values), stop);
        executable.run(stop);
        for (std::size_t i = 0; i < count; ++i)
            outputs.push_back(executable.output(i).read());
    }
    return outputs;
}

} // namespace tintype::language
