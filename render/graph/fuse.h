#pragma once

#include "render/graph/graph.h"

namespace tintype {

/// The graph's nodes, with elementwise work folded into the op that feeds it:
///
///     activation(linear | conv2d | group_norm | a + b | a * b)
///     a * activation(b), of the halves of one linear
///     conv2d + one row per sample
///     (linear | conv2d) + residual
std::vector<Graph::Node> fused_nodes(const Graph& graph);

} // namespace tintype
