#include "render/plan/pantry.h"

#include "render/plan/preparation.h"

#include <numeric>

namespace tintype {
namespace {

/// Pinned memory cannot be swapped out. This much stays available for other programs, and for the files' pages.
std::uint64_t host_reserve(const host::MemorySize& host) {
    return std::clamp(host.total_bytes / 4, std::uint64_t{2} << 30, std::uint64_t{16} << 30);
}

/// Which sizes to take within an allowance. Those left out are spread evenly, so reading them hides behind the others.
std::vector<bool> spread_within(std::span<const std::uint64_t> sizes, std::uint64_t allowance) {
    const std::uint64_t total = std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
    std::vector<bool> taken(sizes.size(), true);
    if (total <= allowance)
        return taken;
    double credit = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        const auto size = static_cast<double>(sizes[i]);
        credit += size * static_cast<double>(allowance) / static_cast<double>(total);
        taken[i] = credit >= size;
        credit -= taken[i] ? size : 0;
    }
    return taken;
}

} // namespace

// Where the device's memory is the host's, pinning would make a second copy of weights for which one was too much.
std::uint64_t Pantry::budget(const host::MemorySize& host) const {
    if (device_.info().kind != DeviceKind::discrete)
        return 0;
    return std::min({less_or_zero(host.available_bytes + bytes(), host_reserve(host)), host.total_bytes / 2, ceiling_});
}

std::uint64_t Pantry::bytes() const {
    std::uint64_t bytes = 0;
    for (const Shelf& shelf : shelves_)
        bytes += shelf.memory.host.size();
    return bytes;
}

std::vector<WeightPtr> Pantry::missing(const Plan::Slot& slot) const {
    std::vector<WeightPtr> weights = slot.weights;
    std::erase_if(weights, [&](const WeightPtr& weight) { return places_.contains(weight.get()); });
    return weights;
}

void Pantry::add(std::vector<WeightPtr> weights, Courier& courier) {
    const Memory memory = device_.allocate(stored_bytes(weights), MemoryKind::pinned);
    courier.pack(stored_layout(weights), memory.host);
    for (std::uint64_t offset = 0; const WeightPtr& weight : weights) {
        places_[weight.get()] = {memory, offset, stored_bytes(*weight)};
        offset += stored_bytes(*weight);
    }
    shelves_.push_back({memory, std::move(weights)});
}

void Pantry::remove(std::list<Shelf>::iterator shelf) {
    for (const WeightPtr& weight : shelf->weights)
        places_.erase(weight.get());
    shelves_.erase(shelf);
}

void Pantry::shrink_to(std::uint64_t bytes) {
    while (this->bytes() > bytes)
        remove(std::prev(shelves_.end()));
}

void Pantry::clear() {
    shrink_to(0);
    ceiling_ = any_size;
}

void Pantry::yield_a_quarter() {
    ceiling_ = bytes() / 4 * 3;
    shrink_to(ceiling_);
}

PinnedSlot Pantry::runs_of(const Plan::Slot& slot) const {
    PinnedSlot runs;
    for (const WeightPtr& weight : slot.weights) {
        const auto found = places_.find(weight.get());
        if (found == places_.end())
            return {};
        const PinnedRun& run = found->second;
        if (!runs.empty() && runs.back().memory.buffer == run.memory.buffer &&
            runs.back().offset + runs.back().bytes == run.offset)
            runs.back().bytes += run.bytes;
        else
            runs.push_back(run);
    }
    return runs;
}

std::vector<PinnedSlot> Pantry::stock(const Plan& plan, const host::MemorySize& host, Courier& courier,
                                      const std::stop_token& stop) {
    const std::uint64_t allowed = budget(host);
    WeightSet wanted;
    std::uint64_t lacking = 0;
    for (const Plan::Slot& slot : plan.ring_slots) {
        lacking += stored_bytes(missing(slot));
        for (const WeightPtr& weight : slot.weights)
            wanted.insert(weight.get());
    }
    for (auto next = shelves_.begin(); next != shelves_.end() && bytes() + lacking > allowed;)
        if (const auto shelf = next++; std::ranges::none_of(
                shelf->weights, [&](const WeightPtr& weight) { return wanted.contains(weight.get()); }))
            remove(shelf);
    if (bytes() > allowed + allowed / 8) // What is available wavers, and pinning again is slow.
        shrink_to(allowed);

    std::vector<std::uint64_t> sizes(plan.ring_slots.size());
    std::ranges::transform(plan.ring_slots, sizes.begin(),
                           [&](const auto& slot) { return stored_bytes(missing(slot)); });
    const std::vector<bool> taken = spread_within(sizes, less_or_zero(allowed, bytes()));
    try {
        for (std::size_t i = 0; i < sizes.size(); ++i) {
            check_stop(stop);
            if (taken[i] && sizes[i] > 0)
                add(missing(plan.ring_slots[i]), courier);
        }
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::out_of_memory)
            throw;
        yield_a_quarter();
    }

    std::vector<PinnedSlot> slots(plan.ring_slots.size());
    std::ranges::transform(plan.ring_slots, slots.begin(), [&](const Plan::Slot& slot) { return runs_of(slot); });
    return slots;
}

std::uint64_t Pantry::foresee(const Plan& plan, const host::MemorySize& host) const {
    const std::vector<std::uint64_t> sizes = plan.slot_sizes();
    const std::vector<bool> taken = spread_within(sizes, budget(host));
    return std::inner_product(sizes.begin(), sizes.end(), taken.begin(), std::uint64_t{0});
}

} // namespace tintype
