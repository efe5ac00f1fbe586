#pragma once

#include "render/plan/residency.h"

// For a picture whose activations do not fit the device. They stay in host memory, and each op passes over them in
// bands of lines: convolutions with a halo, group norms with the whole picture's statistics, attention whole. The
// result is that of the whole graph but for rounding, where blending independent tiles would show seams.

namespace tintype {

/// The least `band_bytes` that the graph can be run with.
std::uint64_t least_band_bytes(const Graph& graph);

/// Runs a graph of one picture in and one out.
/// The activations of one op on one band take at most `band_bytes` on the device.
Array evaluate_in_bands(Residency& residency, Stage stage, const Graph& graph, const Array& input,
                        std::uint64_t band_bytes, const std::stop_token& stop = {});

} // namespace tintype
