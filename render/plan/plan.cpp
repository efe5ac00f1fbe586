#include "render/plan/plan.h"

#include "render/graph/fuse.h"
#include "render/plan/preparation.h"

#include <map>

namespace tintype {
namespace {

using Operand = Plan::Operand;
using Space = Operand::Space;

std::uint64_t dense_bytes(const Shape& shape, DType dtype) {
    return static_cast<std::uint64_t>(shape.rows() * shape.channels) * size_of(dtype);
}

Op unplaced(const Plan::Step& step) {
    Op op{step.params, step.out.view};
    std::ranges::transform(step.in, op.in.begin(), &Operand::view);
    return op;
}

/// Large enough for copies to reach the bus's speed, and small enough for there to be many to overlap.
std::uint64_t preferred_slot_bytes(std::span<const WeightPtr> weights) {
    constexpr std::uint64_t largest = std::uint64_t{32} << 20;
    constexpr std::uint64_t fewest_segments = 16;
    std::uint64_t total = 0;
    for (const WeightPtr& weight : weights)
        total += stored_bytes(*weight);
    return std::min(largest, total / fewest_segments);
}

/// Collects steps, cuts them into segments, and notes how long each piece of the arena is needed.
class PlanBuilder {
public:
    PlanBuilder(Device& device, std::span<const WeightPtr> weights, DType dtype, std::uint64_t block_bytes)
        : device_(device), dtype_(dtype), block_bytes_(block_bytes),
          preferred_slot_bytes_(
              std::min({preferred_slot_bytes(weights), block_bytes, device.limits().max_buffer_bytes})) {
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
        prepare(*weight, streamed ? send(*weight) : resident(weight), prepared);
        return prepared;
    }

    /// Where the weight's stored bytes arrive.
    Operand send(const Weight& weight) {
        const std::uint64_t bytes = stored_bytes(weight);
        if (slot_used_ > 0 && slot_used_ + bytes > preferred_slot_bytes_)
            start_segment();
        else
            make_time_for(0);
        const Operand stored{Space::slot, 0, {.offset = slot_used_}};
        std::ranges::move(stored_layout(weight, slot_used_), std::back_inserter(plan_.segments.back().transfers));
        slot_used_ += bytes;
        plan_.slot_bytes = std::max(plan_.slot_bytes, slot_used_);
        return stored;
    }

    // All its steps stay in one segment, since the next one has another slot.
    void prepare(const Weight& weight, const Operand& stored, const Operand& out) {
        prepare_weight(weight, stored, out,
                       {[this](std::uint64_t bytes, const View& view) { return temporary(bytes, view); },
                        [this](const Plan::Step& step) { append(step); }});
    }

    void add(const Plan::Step& step) {
        if (const double flops = flops_of(unplaced(step)); flops > 0)
            make_time_for(flops);
        append(step);
    }

    Plan finish() && {
        plan_.arena = plan_arena(lifetimes_, device_.limits().max_buffer_bytes, block_bytes_);
        return std::move(plan_);
    }

private:
    View view_of(const Weight& weight) const { return {dtype_, weight.rows, weight.cols, weight.cols}; }

    void make_time_for(double flops) {
        if (segment_flops_ > 0 && segment_flops_ + flops > device_.limits().program_flops)
            start_segment();
    }

    void append(Plan::Step step) {
        const Op op = unplaced(step);
        if (const std::uint64_t bytes = device_.scratch_bytes(op); bytes > 0)
            step.scratch = temporary(bytes);
        segment_flops_ += flops_of(op);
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

    void start_segment() {
        plan_.segments.emplace_back();
        slot_used_ = 0;
        segment_flops_ = 0;
    }

    Device& device_;
    DType dtype_;
    std::uint64_t block_bytes_;
    std::uint64_t preferred_slot_bytes_;
    Plan plan_;
    std::vector<Lifetime> lifetimes_;
    std::size_t step_count_ = 0;
    std::uint64_t slot_used_ = 0;
    double segment_flops_ = 0;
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

std::uint64_t Plan::working_bytes() const {
    std::uint64_t bytes = arena.bytes() + 2 * slot_bytes;
    for (const Port& output : outputs)
        bytes += dense_bytes(output.shape, output.dtype);
    return bytes;
}

Plan make_plan(const Graph& graph, Device& device, const WeightSet& streamed, std::uint64_t block_bytes) {
    PlanBuilder builder(device, graph.weights(), graph.activations(), block_bytes);
    builder.plan().inputs = ports(graph, Graph::Storage::input);
    builder.plan().outputs = ports(graph, Graph::Storage::output);

    const auto place = [&](const Graph::Value& root) -> Operand {
        const auto index = static_cast<std::size_t>(root.index);
        const View view{root.dtype, root.shape.rows(), root.shape.channels, root.shape.channels};
        if (root.storage == Graph::Storage::weight) {
            const WeightPtr& weight = graph.weights()[index];
            return builder.ready(weight, streamed.contains(weight.get()));
        }
        if (root.storage == Graph::Storage::temporary)
            return builder.temporary(dense_bytes(root.shape, root.dtype), view);
        return {root.storage == Graph::Storage::input ? Space::input : Space::output, index, view};
    };

    std::map<ValueId, Operand> placed; // Each root, from the step that first touches it.
    const auto operand = [&](ValueId id) {
        if (id == no_value)
            return Operand{};
        const Graph::Root root = graph.root(id);
        if (!placed.contains(root.id))
            placed[root.id] = place(graph.value(root.id));
        Operand part = placed[root.id];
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
    return std::move(builder).finish();
}

Plan make_upload_plan(std::span<const WeightPtr> weights, DType dtype, Device& device, std::uint64_t block_bytes) {
    PlanBuilder builder(device, weights, dtype, block_bytes);
    builder.plan().replayed = false;
    for (const WeightPtr& weight : weights)
        builder.prepare(*weight, builder.send(*weight), builder.resident(weight));
    return std::move(builder).finish();
}

} // namespace tintype
