#include "render/plan/budget.h"

#include <cmath>
#include <format>

namespace tintype {

std::uint64_t Budget::desktop_bytes() const {
    const DeviceInfo& info = device_.info();
    return std::clamp((info.memory_bytes + info.shared_bytes) / 16, std::uint64_t{128} << 20, std::uint64_t{1} << 30);
}

std::uint64_t Budget::within_limit(std::uint64_t free, std::uint64_t freed) const {
    if (limit_ > 0)
        free = std::min(free, less_or_zero(limit_ + freed, device_.allocated_bytes()));
    return less_or_zero(free, device_.limits().overhead_bytes);
}

std::uint64_t Budget::possible_bytes(std::uint64_t freed) const {
    return within_limit(free_bytes() + freed, freed);
}

std::uint64_t Budget::trusted_bytes(std::uint64_t freed) const {
    return std::min(within_limit(less_or_zero(free_bytes() + freed, limit_ > 0 ? 0 : desktop_bytes()), freed),
                    less_or_zero(caution_.total_bytes, less_or_zero(device_.allocated_bytes(), freed)));
}

Error Budget::no_room(std::uint64_t bytes) const {
    constexpr double mebibyte = 1 << 20;
    bytes += device_.limits().overhead_bytes;
    return {Error::Kind::out_of_memory,
            std::format("This needs {:.0f} MiB of the device's memory, which is more than {}.",
                        std::ceil(static_cast<double>(bytes) / mebibyte),
                        limit_ > 0 && bytes > limit_ ? "the memory limit" : "is free"),
            "Choose a smaller size, close other programs, or raise the memory limit if you set one."};
}

void Budget::learn_from_refusal() {
    caution_.learn_from(device_.last_demand());
    offered_at_refusal_ = free_bytes() + device_.allocated_bytes();
}

void Budget::reconsider() {
    if (caution_.total_bytes != any_size &&
        free_bytes() + device_.allocated_bytes() > offered_at_refusal_ + desktop_bytes())
        caution_.total_bytes = any_size;
}

void Budget::settle() {
    free_when_settled_ = free_bytes();
}

// Windows' drivers refuse nothing. They report that nothing is free, and move pages to the host, which is far slower
// than streaming. Half of what a plan left is the bar, so that the leanest is not made again at every step.
bool Budget::crowded() const {
    const std::uint64_t left = limit_ > 0 ? device_.limits().overhead_bytes : desktop_bytes();
    return free_bytes() < std::min(left, free_when_settled_) / 2;
}

} // namespace tintype
