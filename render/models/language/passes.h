#pragma once

#include "render/plan/residency.h"

// A language model's weights are often streamed, so one pass over them serves many texts. Each text has ops of its
// own in that pass: a device chooses its tiles by the number of rows, and a picture must be repeatable alone.

namespace tintype::language {

using Ids = std::vector<std::int32_t>;
using Rows = std::vector<float>;

struct Network {
    /// For texts of so many rows each. The inputs go text by text, and each text has one output.
    std::function<std::shared_ptr<const Graph>(DType activations, std::span<const int> lengths)> graph;
    /// The values of one text's inputs, once it is cut or padded to that length.
    std::function<std::vector<Rows>(const Ids& text, int length)> inputs;
};

/// Each text's output, in as few passes as there is room for. A `padded_length` of 0 leaves each its own.
std::vector<Rows> run_passes(Residency& residency, const Network& network, std::span<const Ids> texts,
                             int padded_length, const std::stop_token& stop);

} // namespace tintype::language
