#include "render/plan/plan.h"

#include "render/graph/fuse.h"
#include "render/plan/preparation.h"
#include "render/plan/ring.h"

#include <utility>

namespace tintype {
namespace {

using Operand = Plan::Operand;
using Space = Operand::Space;

std::uint64_t dense_bytes(const Shape& shape, DType dtype) {
    return static_cast<std::uint64_t>(shape.rows() * shape.channels) * size_of(dtype);
}

std::uint64_t dense_bytes(std::span<const Plan::Port> ports) {
    std::uint64_t bytes = 0;
    for (const Plan::Port& port : ports)
        bytes += dense_bytes(port.shape, port.dtype);
    return bytes;
}

/// Collects steps, cuts them into segments, and notes how long each piece of the arena is needed.
class PlanBuilder {
public:
    PlanBuilder(Device& device, std::uint64_t streamed_bytes, DType dtype, std::uint64_t block_bytes)
        : device_(device), block_bytes_(block_bytes),
          preferred_slot_bytes_(
              std::min({preferred_slot_bytes(streamed_bytes), block_bytes, device.limits().max_buffer_bytes})) {
        plan_.activations = dtype;
        plan_.segments.emplace_back();
    }

    Plan& plan() { return plan_; }

    Operand temporary(std::uint64_t bytes, const View& view = {}) {
        lifetimes_.push_back({bytes, step_count_, step_count_});
        return {Space::arena, lifetimes_.size() - 1, view};
    }

    Operand resident(const WeightPtr& weight) {
        plan_.weights.push_back(weight);
        return {Space::weight, plan_.weights.size() - 1, view_of(*weight)};
    }

    /// The weight, ready for the step that is added next.
    Operand ready(const WeightPtr& weight, bool streamed) {
        if (!streamed && !stays_stored(*weight, device_))
            return resident(weight);
        const Operand prepared =
            temporary(device_.weight_bytes(weight->kind, weight->rows, weight->cols), view_of(*weight));
        prepare(*weight, streamed ? send(weight) : resident(weight), prepared);
        return prepared;
    }

    /// Where the weight's stored bytes arrive. A slot starts a segment, so that no earlier work waits for it.
    Operand send(const WeightPtr& weight) {
        const std::uint64_t bytes = stored_bytes(*weight);
        if (has_slot() ? plan_.ring_slots.back().bytes + bytes > preferred_slot_bytes_
                       : plan_.segments.back().flops > 0)
            plan_.segments.emplace_back();
        else
            make_time_for(0);
        if (!has_slot())
            plan_.ring_slots.push_back({plan_.segments.size() - 1});
        Plan::Slot& slot = plan_.ring_slots.back();
        slot.weights.push_back(weight);
        return {Space::slot, plan_.ring_slots.size() - 1, {.offset = std::exchange(slot.bytes, slot.bytes + bytes)}};
    }

    // All its steps stay in one segment, since the next one has another slot.
    void prepare(const Weight& weight, const Operand& stored, const Operand& out) {
        prepare_weight(weight, stored, out,
                       {[this](std::uint64_t bytes, const View& view) { return temporary(bytes, view); },
                        [this](const Plan::Step& step) { append(step); }});
    }

    void add(const Plan::Step& step) {
        if (const double flops = flops_of(step.unplaced()); flops > 0)
            make_time_for(flops);
        append(step);
    }

    Plan finish(std::uint64_t ring_bytes) && {
        plan_.arena = plan_arena(lifetimes_, device_.limits().max_buffer_bytes, block_bytes_);
        plan_.ring = plan_ring(plan_.slot_sizes(), ring_bytes, device_.limits().max_buffer_bytes, block_bytes_);
        return std::move(plan_);
    }

private:
    View view_of(const Weight& weight) const { return {plan_.activations, weight.rows, weight.cols, weight.cols}; }

    bool has_slot() const {
        return !plan_.ring_slots.empty() && plan_.ring_slots.back().segment + 1 == plan_.segments.size();
    }

    void make_time_for(double flops) {
        if (const double before = plan_.segments.back().flops;
            before > 0 && before + flops > device_.limits().program_flops)
            plan_.segments.emplace_back();
    }

    void append(Plan::Step step) {
        const Op op = step.unplaced();
        if (const std::uint64_t bytes = device_.scratch_bytes(op); bytes > 0)
            step.scratch = temporary(bytes);
        plan_.segments.back().flops += flops_of(op);
        plan_.flops += flops_of(op);

        touch(step.out);
        for (const Operand& input : step.in)
            touch(input);
        plan_.segments.back().steps.push_back(step);
        ++step_count_;
    }

    void touch(const Operand& operand) {
        if (operand.space == Space::arena)
            lifetimes_[operand.index].last = step_count_;
    }

    Device& device_;
    std::uint64_t block_bytes_;
    std::uint64_t preferred_slot_bytes_;
    Plan plan_;
    std::vector<Lifetime> lifetimes_;
    std::size_t step_count_ = 0;
};

std::vector<Plan::Port> ports(const Graph& graph, Graph::Storage storage) {
    std::vector<Plan::Port> found(
        static_cast<std::size_t>(std::ranges::count(graph.values(), storage, &Graph::Value::storage)));
    for (const Graph::Value& value : graph.values())
        if (value.storage == storage)
            found[static_cast<std::size_t>(value.index)] = {value.shape, value.dtype};
    return found;
}

} // namespace

Op Plan::Step::unplaced() const {
    Op op{params, out.view};
    std::ranges::transform(in, op.in.begin(), &Operand::view);
    return op;
}

std::uint64_t Plan::working_bytes() const {
    return arena.bytes() + ring.bytes() + dense_bytes(outputs);
}

std::uint64_t Plan::input_bytes() const {
    return dense_bytes(inputs);
}

std::uint64_t Plan::streamed_bytes() const {
    std::uint64_t bytes = 0;
    for (const Slot& slot : ring_slots)
        bytes += slot.bytes;
    return bytes;
}

std::vector<std::uint64_t> Plan::slot_sizes() const {
    std::vector<std::uint64_t> sizes(ring_slots.size());
    std::ranges::transform(ring_slots, sizes.begin(), &Slot::bytes);
    return sizes;
}

Plan make_plan(const Graph& graph, Device& device, const Streaming& streaming, std::uint64_t block_bytes) {
    std::uint64_t streamed_bytes = 0;
    for (const Weight* weight : streaming.weights)
        streamed_bytes += stored_bytes(*weight);
    PlanBuilder builder(device, streamed_bytes, graph.activations(), block_bytes);
    builder.plan().inputs = ports(graph, Graph::Storage::input);
    builder.plan().outputs = ports(graph, Graph::Storage::output);

    const auto place = [&](const Graph::Value& root) -> Operand {
        const auto index = static_cast<std::size_t>(root.index);
        const View view{root.dtype, root.shape.rows(), root.shape.channels, root.shape.channels};
        if (root.storage == Graph::Storage::weight) {
            const WeightPtr& weight = graph.weights()[index];
            return builder.ready(weight, streaming.weights.contains(weight.get()));
        }
        if (root.storage == Graph::Storage::temporary)
            return builder.temporary(dense_bytes(root.shape, root.dtype), view);
        return {root.storage == Graph::Storage::input ? Space::input : Space::output, index, view};
    };

    std::vector<Operand> placed(graph.values().size()); // Each root, from the step that first touches it.
    const auto operand = [&](ValueId id) {
        if (id == no_value)
            return Operand{};
        const Graph::Root root = graph.root(id);
        Operand& whole = placed[static_cast<std::size_t>(root.id)];
        if (whole.space == Space::none)
            whole = place(graph.value(root.id));
        Operand part = whole;
        part.view.rows = graph.value(id).shape.rows();
        part.view.cols = graph.value(id).shape.channels;
        part.view.offset =
            static_cast<std::uint64_t>(root.row * part.view.stride + root.column) * size_of(part.view.dtype);
        return part;
    };

    for (const Graph::Node& node : fused_nodes(graph)) {
        Plan::Step step{node.params};
        for (std::size_t i = 0; i < max_op_inputs; ++i)
            step.in[i] = operand(node.in[i]);
        step.out = operand(node.out);
        builder.add(step);
    }
    return std::move(builder).finish(streaming.ring_bytes);
}

Plan make_upload_plan(std::span<const WeightPtr> weights, DType dtype, Device& device, std::uint64_t block_bytes) {
    PlanBuilder builder(device, stored_bytes(weights), dtype, block_bytes);
    builder.plan().replayed = false;
    for (const WeightPtr& weight : weights)
        builder.prepare(*weight, builder.send(weight), builder.resident(weight));
    return std::move(builder).finish(upload_ring_bytes(stored_bytes(weights)));
}

} // namespace tintype
