#pragma once

#include "backends/platform/host.h"
#include "render/plan/courier.h"

#include <list>
#include <map>

namespace tintype {

/// Bytes in pinned memory.
struct PinnedRun {
    Memory memory;
    std::uint64_t offset;
    std::uint64_t bytes;
};

/// What fills a slot, run after run. Empty if its weights are not pinned.
using PinnedSlot = std::vector<PinnedRun>;

/// Streamed weights in pinned host memory, from where they cross the bus with no work by the host. They lie as in the
/// slots of the plan that first streamed them, and serve any later plan.
class Pantry {
public:
    explicit Pantry(Device& device) : device_(device) {}

    /// Pins as many of a plan's slots as leave the computer comfortable, or lets go of what no longer does.
    std::vector<PinnedSlot> stock(const Plan& plan, const host::MemorySize& host, Courier& courier,
                                  const std::stop_token& stop);
    /// How much that would pin in an empty pantry.
    std::uint64_t foresee(const Plan& plan, const host::MemorySize& host) const;

    std::uint64_t bytes() const;
    void clear();
    /// After a driver's refusal: it may have run out of what it can pin, and need some for itself.
    void yield_a_quarter();

private:
    struct Shelf {
        Memory memory;
        std::vector<WeightPtr> weights;
    };

    std::uint64_t budget(const host::MemorySize& host) const;
    std::vector<WeightPtr> missing(const Plan::Slot& slot) const;
    void add(std::vector<WeightPtr> weights, Courier& courier);
    void remove(std::list<Shelf>::iterator shelf);
    void shrink_to(std::uint64_t bytes);
    PinnedSlot runs_of(const Plan::Slot& slot) const;

    Device& device_;
    std::list<Shelf> shelves_;
    std::map<const Weight*, PinnedRun> places_;
    std::uint64_t ceiling_ = any_size;
};

} // namespace tintype
