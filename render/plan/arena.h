#pragma once

#include "backends/api/table.h"

#include <cstdint>
#include <span>
#include <vector>

namespace tintype {

constexpr std::uint64_t aligned(std::uint64_t bytes) {
    return (bytes + buffer_alignment - 1) / buffer_alignment * buffer_alignment;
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
    std::vector<std::uint64_t> block_bytes; ///< One block, unless the device's limit on a buffer forces more.

    std::uint64_t bytes() const;
};

/// Places lifetimes so that those that overlap in time do not in memory.
/// Throws out_of_memory if one of them alone exceeds a block.
ArenaLayout plan_arena(std::span<const Lifetime> lifetimes, std::uint64_t max_block_bytes);

} // namespace tintype
