#pragma once

#include "render/plan/arena.h"

// Streamed weights arrive in slots, which follow each other round a ring of device memory. Recorded programs hold
// addresses, so a slot has the same place in every run.

namespace tintype {

/// Large enough for copies to reach the bus's speed, and small enough for there to be many to overlap.
/// A slot is larger only to hold a single weight.
constexpr std::uint64_t preferred_slot_bytes(std::uint64_t streamed_bytes) {
    return std::min(std::uint64_t{32} << 20, streamed_bytes / 16);
}

/// An upload computes next to nothing, so it need not look far ahead.
constexpr std::uint64_t upload_ring_bytes(std::uint64_t streamed_bytes) {
    return 2 * preferred_slot_bytes(streamed_bytes);
}

/// Places slots of these aligned sizes. The ring takes at most `ring_bytes`, unless one slot does.
ArenaLayout plan_ring(std::span<const std::uint64_t> sizes, std::uint64_t ring_bytes, std::uint64_t max_block_bytes,
                      std::uint64_t preferred_block_bytes = any_size);

/// For each slot, how many slots ago its memory was last used, counting on into the run before.
std::vector<std::size_t> reuse_distances(std::span<const std::uint64_t> sizes, const ArenaLayout& ring);

} // namespace tintype
