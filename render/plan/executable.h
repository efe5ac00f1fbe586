#pragma once

#include "render/plan/array.h"
#include "render/plan/pantry.h"

namespace tintype {

/// Where a weight lies, prepared or in its stored bytes.
struct ResidentWeight {
    Memory memory;
    std::uint64_t offset;
};

/// The two halves of a run, each with the device to itself. A run that overlaps them perfectly takes the larger.
struct RunParts {
    double compute_milliseconds = 0; ///< With the preparation of streamed weights.
    double copy_milliseconds = 0;    ///< For as many bytes, back to back from pinned memory.
};

/// A plan with its memory allocated and its segments recorded, to be replayed any number of times.
class Executable {
public:
    /// `weights` and `inputs` are in the order of the plan's, and are kept alive.
    Executable(Device& device, std::shared_ptr<Courier> courier, Plan plan, std::vector<ResidentWeight> weights,
               std::vector<Array> inputs);

    /// One for each of the plan's slots. Without it, the courier reads their weights from the files.
    void stream_from(std::vector<PinnedSlot> pinned);

    /// Queues the work, so little ahead of the device that a stop is prompt. Reading an output waits.
    void run(const std::stop_token& stop = {});
    /// The median of so many tries. It leaves nonsense in the outputs.
    RunParts time_parts(int tries) const;

    const Array& input(std::size_t index) const { return inputs_.at(index); }
    const Array& output(std::size_t index = 0) const { return outputs_.at(index); }
    const Plan& plan() const { return plan_; }
    /// Every op as the backend got it, for profiling.
    std::vector<Op> ops() const;

private:
    struct Slot {
        std::size_t reuse_distance;
        Event filled;
        PinnedSlot pinned{};
    };

    struct Recorded {
        std::vector<Op> ops;
        Program program;
        Event done;
    };

    View bind(const Plan::Operand& operand) const;
    void send_next(const std::stop_token& stop);
    void send_ahead(std::size_t slots_queued);

    Device* device_;
    std::shared_ptr<Courier> courier_;
    Plan plan_;
    std::vector<ResidentWeight> weights_;
    std::vector<Array> inputs_;
    std::vector<Array> outputs_;
    std::vector<Memory> arena_;
    std::vector<Memory> ring_;
    std::vector<Slot> slots_;
    std::vector<Recorded> segments_;
    std::size_t sent_ = 0; ///< Slots on the transfer queue, from this run's first on into the next run.
    bool interrupted_ = false;
};

} // namespace tintype
