#pragma once

#include "render/graph/graph.h"

namespace tintype {

/// The graph's nodes, with elementwise work folded into the op that feeds it:
///
///     activation(linear | conv2d | group_norm | a + b | a * b)
///     a * activation(b), of the halves of one linear
///     (linear | row_norm) * a single row
///     conv2d + one row per sample
///     row_norm + a single row
///     (linear | conv2d | row_norm) + residual
std::vector<Graph::Node> fused_nodes(const Graph& graph);

} // namespace tintype
