#include "render/plan/choice.h"

namespace tintype {
namespace {

/// Cards hand out memory in pages of this size, which smaller buffers share.
constexpr std::uint64_t card_page_bytes = std::uint64_t{2} << 20;
/// A backend's stated overhead covers a few programs, and streaming makes hundreds.
constexpr std::uint64_t program_bytes = std::uint64_t{64} << 10;

WeightSet set_of(std::span<const RankedWeight> weights) {
    WeightSet set;
    for (const RankedWeight& each : weights)
        set.insert(each.weight.get());
    return set;
}

} // namespace

std::uint64_t granted_bytes(std::uint64_t bytes, const Device& device) {
    const bool paged = is_card(device.info().kind) && bytes > card_page_bytes / 2;
    return paged ? (bytes + card_page_bytes - 1) / card_page_bytes * card_page_bytes : bytes;
}

std::uint64_t granted_bytes(const Plan& plan, const Device& device) {
    std::uint64_t bytes =
        plan.working_bytes() + (is_card(device.info().kind) ? plan.segments.size() * program_bytes : 0);
    for (const ArenaLayout* layout : {&plan.arena, &plan.ring})
        for (const std::uint64_t block : layout->block_bytes)
            bytes += granted_bytes(block, device) - block;
    return bytes;
}

ArenaLayout pack_weights(std::span<const RankedWeight> weights, std::uint64_t block_bytes, const Device& device) {
    std::vector<std::uint64_t> sizes(weights.size());
    std::ranges::transform(weights, sizes.begin(), &RankedWeight::resident_bytes);
    ArenaLayout layout = pack_in_order(sizes, device.limits().max_buffer_bytes, block_bytes);
    for (std::uint64_t& block : layout.block_bytes)
        block = std::min(granted_bytes(block, device), device.limits().max_buffer_bytes);
    return layout;
}

Choice choose(const Graph& graph, Device& device, const Plan& resident, std::span<const RankedWeight> ranked,
              std::uint64_t upload_bytes, const Allowance& allowance) {
    const auto cost_of = [&](std::size_t count) {
        return pack_weights(ranked.first(count), allowance.weight_block_bytes, device).bytes();
    };
    const auto count_within = [&](std::uint64_t bytes, std::size_t most) {
        std::size_t count = 0;
        for (std::size_t too_many = most + 1; too_many - count > 1;) {
            const std::size_t middle = (count + too_many) / 2;
            (cost_of(middle) <= std::min(bytes, allowance.weight_bytes) ? count : too_many) = middle;
        }
        return count;
    };

    // The arena depends a little on what is streamed, so a plan is taken only once it is seen to fit.
    std::uint64_t beside_ring = granted_bytes(resident, device);
    for (std::size_t count = ranked.size();;) {
        std::uint64_t ring = 0;
        for (std::size_t before = count + 1; count < before;) {
            before = count;
            ring = ample_ring_bytes(ranked.subspan(count));
            count = count_within(less_or_zero(allowance.bytes, std::max(beside_ring + ring, upload_bytes)), count);
        }
        ring = std::min(ring, less_or_zero(allowance.bytes, beside_ring));

        Choice choice{count == ranked.size()
                          ? resident
                          : make_plan(graph, device, {set_of(ranked.subspan(count)), ring}, allowance.block_bytes),
                      {ranked.begin(), ranked.begin() + static_cast<std::ptrdiff_t>(count)},
                      cost_of(count)};
        const std::uint64_t working = granted_bytes(choice.plan, device);
        choice.working_bytes = std::max(working, choice.kept_bytes > 0 ? upload_bytes : 0);
        if (choice.bytes() <= allowance.bytes || (choice.kept_bytes == 0 && ring == 0))
            return choice;
        beside_ring = std::max(working - choice.plan.ring.bytes(), beside_ring + choice.bytes() - allowance.bytes);
        beside_ring += allowance.bytes / 1024;
    }
}

} // namespace tintype
