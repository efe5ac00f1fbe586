#pragma once

#include "backends/api/device.h"
#include "render/graph/graph.h"
#include "render/plan/arena.h"

#include <set>

namespace tintype {

/// Stored bytes, and where they go in a device's buffer.
struct Transfer {
    Weight::Values values;
    std::uint64_t offset;
};

/// A graph with its fusions applied, its kernels chosen and its memory laid out, but nothing allocated.
///
/// It runs as a list of segments, each one program. A weight is either resident, or streamed: then its bytes arrive
/// in a slot of the ring (ring.h) while earlier segments run, and it is prepared into the arena just before it is used.
/// So is a resident weight that stays in its stored bytes (preparation.h).
struct Plan {
    /// A view, and what its offset counts from.
    struct Operand {
        enum class Space : std::uint8_t { none, arena, input, output, weight, slot };
        Space space = Space::none;
        std::size_t index = 0; ///< Of the arena position, input, output, weight or slot.
        View view;
    };

    struct Step {
        OpParams params;
        Operand out;
        std::array<Operand, max_op_inputs> in;
        Operand scratch;

        /// The op, with views that have no buffers.
        Op unplaced() const;
    };

    struct Segment {
        std::vector<Step> steps;
        double flops = 0;
    };

    /// The streamed weights of one segment, in their stored bytes, one after another.
    struct Slot {
        std::size_t segment;
        std::vector<WeightPtr> weights{};
        std::uint64_t bytes = 0;
    };

    struct Port {
        Shape shape;
        DType dtype;
    };

    std::vector<Segment> segments;
    ArenaLayout arena;
    std::vector<Slot> ring_slots;
    ArenaLayout ring;               ///< A position for each slot.
    std::vector<WeightPtr> weights; ///< The resident ones.
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    DType activations = DType::f32;
    double flops = 0;
    bool replayed = true; ///< If not, each part of a file is let go once it has been copied.

    /// What running it allocates on the device: arena, ring and outputs.
    std::uint64_t working_bytes() const;
    std::uint64_t input_bytes() const;
    std::uint64_t streamed_bytes() const;
    std::vector<std::uint64_t> slot_sizes() const;
};

using WeightSet = std::set<const Weight*>;

struct Streaming {
    WeightSet weights;
    std::uint64_t ring_bytes = 0; ///< At most, but it always holds the largest slot.
};

/// No buffer of the plan exceeds `block_bytes`, unless a single tensor does.
Plan make_plan(const Graph& graph, Device& device, const Streaming& streaming = {},
               std::uint64_t block_bytes = any_size);

/// The plan that streams each weight once, and prepares it into its final place.
Plan make_upload_plan(std::span<const WeightPtr> weights, DType dtype, Device& device, std::uint64_t block_bytes);

} // namespace tintype
