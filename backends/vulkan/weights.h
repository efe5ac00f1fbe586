#pragma once

#include "backends/vulkan/dispatch.h"

// Dispatches for the ops that make weights, each for the range from `first` to before `end`.

namespace tintype::vulkan {

/// The side of the square that a workgroup takes of a patch, and how many lengths it takes of a rescaling.
constexpr std::int64_t patch_side = 64;
constexpr std::int64_t rescaled_together = 8;

enum class WeightLayout : std::uint8_t {
    table,        ///< [rows][inputs]
    transposed,   ///< [taps][inputs][rows]
    chunks,       ///< [taps][inputs / 32][rows][32], with inputs and rows padded to 32.
    paired_chunks ///< The same, but the n-th of those four vectors has the n-th pair of each.
};

/// The room that a prepared weight takes in any layout, as a dense matrix with its taps side by side.
View stored_weight(View weight, WeightKind kind);

/// Rows of the weight, from the part whose own start at `top`. In a transposed weight `first` is a multiple of 8, and
/// the rows above `top` keep what earlier parts wrote.
Dispatch prepare_dispatch(const Op& op, std::size_t part, std::int64_t top, WeightLayout layout, std::int64_t first,
                          std::int64_t end);
/// Values, from a multiple of 8 on.
Dispatch expand_dispatch(const Op& op, std::int64_t first, std::int64_t end);
/// Rows.
Dispatch patch_dispatch(const Op& op, std::int64_t first, std::int64_t end);
/// Lengths.
Dispatch rescale_dispatch(const Op& op, std::int64_t first, std::int64_t end);

} // namespace tintype::vulkan
