#pragma once

#include "backends/api/table.h"

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace tintype {

constexpr std::uint64_t any_size = std::numeric_limits<std::uint64_t>::max();

constexpr std::uint64_t aligned(std::uint64_t bytes) {
    return (bytes + buffer_alignment - 1) / buffer_alignment * buffer_alignment;
}

constexpr std::uint64_t less_or_zero(std::uint64_t from, std::uint64_t amount) {
    return from - std::min(from, amount);
}

/// Memory that is needed from one step to another, both included.
struct Lifetime {
    std::uint64_t bytes;
    std::size_t first = 0;
    std::size_t last = 0;
};

struct ArenaLayout {
    struct Position {
        std::size_t block;
        std::uint64_t offset;
    };

    std::vector<Position> positions;        ///< One for each lifetime.
    std::vector<std::uint64_t> block_bytes; ///< One block, unless a limit on their size forces more.

    std::uint64_t bytes() const;
};

/// Places lifetimes so that those that overlap in time do not in memory.
/// One that exceeds the preferred size starts a block of its own. Throws out_of_memory if it exceeds the maximum.
ArenaLayout plan_arena(std::span<const Lifetime> lifetimes, std::uint64_t max_block_bytes,
                       std::uint64_t preferred_block_bytes = any_size);

/// The same for memory that is all needed at once, which lies in the order given.
ArenaLayout pack_in_order(std::span<const std::uint64_t> sizes, std::uint64_t max_block_bytes,
                          std::uint64_t preferred_block_bytes = any_size);

} // namespace tintype
