#pragma once

#include "backends/platform/host.h"
#include "render/plan/caution.h"

#include <functional>

namespace tintype {

struct MemoryPolicy {
    std::uint64_t limit = 0;      ///< Bytes; 0 for whatever the device has free, less some for the desktop.
    bool stream_denoiser = false; ///< Even if it would fit, to check or time streaming.
    std::function<host::MemorySize()> host_memory = host::memory;
};

/// How much of a device's memory may be taken, by the driver's word, the user's limit and our experience.
class Budget {
public:
    Budget(Device& device, std::uint64_t limit) : device_(device), limit_(limit) {}

    /// What more could be allocated at all, once so much has been freed.
    std::uint64_t possible_bytes(std::uint64_t freed = 0) const;
    /// The part of that which plans count on. Only the leanest takes more.
    std::uint64_t trusted_bytes(std::uint64_t freed = 0) const;
    /// For work that needs so much in all, besides the backend's overhead.
    Error no_room(std::uint64_t bytes) const;

    const Caution& caution() const { return caution_; }
    void set_caution(const Caution& caution) { caution_ = caution; }
    void learn_from_refusal();
    /// Drops the bound on the total that refusals have set, if other programs have let go of memory since.
    void reconsider();

    /// Notes what is free now that a plan has all its memory.
    void settle();
    /// Whether other programs have since taken so much of it that we should make do with less.
    bool crowded() const;

private:
    std::uint64_t free_bytes() const { return device_.memory_use().available_bytes; }
    std::uint64_t within_limit(std::uint64_t free, std::uint64_t freed) const;
    std::uint64_t desktop_bytes() const;

    Device& device_;
    std::uint64_t limit_;
    Caution caution_;
    std::uint64_t offered_at_refusal_ = 0;
    std::uint64_t free_when_settled_ = 0;
};

} // namespace tintype
