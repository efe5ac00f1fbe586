#include "render/plan/ring.h"

namespace tintype {

ArenaLayout plan_ring(std::span<const std::uint64_t> sizes, std::uint64_t ring_bytes, std::uint64_t max_block_bytes,
                      std::uint64_t preferred_block_bytes) {
    if (sizes.empty())
        return {};
    const std::uint64_t largest = std::ranges::max(sizes);
    ring_bytes = std::max(ring_bytes, largest);
    const std::uint64_t block_limit = std::max(largest, std::min(max_block_bytes, preferred_block_bytes));
    const std::uint64_t blocks = std::min((ring_bytes - 1) / block_limit + 1, ring_bytes / largest);

    // Laps of equal length. After a short last one, the next run's first slots would wait for this run's last.
    const auto laps_of = [&](std::uint64_t bytes) { return pack_in_order(sizes, max_block_bytes, bytes); };
    std::uint64_t enough = std::min(ring_bytes / blocks, block_limit);
    const std::size_t lap_count = laps_of(enough).block_bytes.size();
    for (std::uint64_t too_little = largest - 1; enough - too_little > 1;) {
        const std::uint64_t middle = too_little + (enough - too_little) / 2;
        (laps_of(middle).block_bytes.size() > lap_count ? too_little : enough) = middle;
    }

    const ArenaLayout laps = laps_of(enough);
    ArenaLayout ring{laps.positions, std::vector<std::uint64_t>(std::min<std::size_t>(blocks, lap_count))};
    for (ArenaLayout::Position& position : ring.positions) {
        const std::uint64_t lap_bytes = laps.block_bytes[position.block];
        position.block %= ring.block_bytes.size();
        ring.block_bytes[position.block] = std::max(ring.block_bytes[position.block], lap_bytes);
    }
    return ring;
}

std::vector<std::size_t> reuse_distances(std::span<const std::uint64_t> sizes, const ArenaLayout& ring) {
    const auto overlap = [&](std::size_t i, std::size_t j) {
        const ArenaLayout::Position a = ring.positions[i];
        const ArenaLayout::Position b = ring.positions[j];
        return a.block == b.block && a.offset < b.offset + sizes[j] && b.offset < a.offset + sizes[i];
    };
    std::vector<std::size_t> distances(sizes.size(), 1);
    for (std::size_t i = 0; i < sizes.size(); ++i)
        while (!overlap(i, (i + sizes.size() - distances[i]) % sizes.size()))
            ++distances[i];
    return distances;
}

} // namespace tintype
