#include "render/plan/executable.h"

#include "render/plan/preparation.h"
#include "render/plan/ring.h"

#include <chrono>
#include <format>
#include <functional>
#include <utility>

namespace tintype {
namespace {

/// Streaming cuts short segments. The host queues up to this many, while they are no more work than two long ones.
constexpr std::size_t max_segments_ahead = 16;

double median_milliseconds(Device& device, int tries, const std::function<void()>& work) {
    std::vector<double> times(static_cast<std::size_t>(tries));
    for (double& time : times) {
        device.finish();
        const auto start = std::chrono::steady_clock::now();
        work();
        device.finish();
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(times);
    return times.at(times.size() / 2);
}

} // namespace

Executable::Executable(Device& device, std::shared_ptr<Courier> courier, Plan plan, std::vector<ResidentWeight> weights,
                       std::vector<Array> inputs)
    : device_(&device), courier_(std::move(courier)), plan_(std::move(plan)), weights_(std::move(weights)),
      inputs_(std::move(inputs)) {
    for (std::size_t i = 0; i < plan_.inputs.size(); ++i) {
        const auto& [shape, dtype] = plan_.inputs[i];
        const Array& given = input(i);
        if (given.dtype() != dtype || given.shape().rows() != shape.rows() || given.shape().channels != shape.channels)
            throw failure(std::format("Input {} is {}, not {}.", i, to_string(given.shape()), to_string(shape)));
    }
    for (const Plan::Port& port : plan_.outputs)
        outputs_.emplace_back(device, port.shape, port.dtype);
    for (const std::uint64_t bytes : plan_.arena.block_bytes)
        arena_.push_back(device.allocate(bytes));
    for (const std::uint64_t bytes : plan_.ring.block_bytes)
        ring_.push_back(device.allocate(bytes));
    courier_->reserve(plan_.ring.bytes());
    for (const std::size_t distance : reuse_distances(plan_.slot_sizes(), plan_.ring))
        slots_.push_back({distance, device.create_event()});

    for (const Plan::Segment& segment : plan_.segments) {
        std::vector<Op> ops;
        for (const Plan::Step& step : segment.steps) {
            Op& op = ops.emplace_back(Op{step.params, bind(step.out), {}, bind(step.scratch)});
            for (std::size_t i = 0; i < max_op_inputs; ++i)
                op.in[i] = bind(step.in[i]);
        }
        Program program = device.compile(ops);
        segments_.push_back({std::move(ops), std::move(program), device.create_event()});
    }
}

View Executable::bind(const Plan::Operand& operand) const {
    using Space = Plan::Operand::Space;
    const std::size_t index = operand.index;
    Region base;
    switch (operand.space) {
    case Space::none:
        break;
    case Space::arena:
        base = arena_[plan_.arena.positions[index].block].at(plan_.arena.positions[index].offset);
        break;
    case Space::input:
        base = inputs_[index].region();
        break;
    case Space::output:
        base = outputs_[index].region();
        break;
    case Space::weight:
        base = weights_.at(index).memory.at(weights_[index].offset);
        break;
    case Space::slot:
        base = ring_[plan_.ring.positions[index].block].at(plan_.ring.positions[index].offset);
        break;
    }
    View view = operand.view;
    view.buffer = base.buffer;
    view.offset += base.offset;
    return view;
}

void Executable::stream_from(std::vector<PinnedSlot> pinned) {
    for (std::size_t i = 0; i < slots_.size(); ++i)
        slots_[i].pinned = std::move(pinned.at(i));
}

void Executable::send_next(const std::stop_token& stop) {
    const std::size_t index = sent_ % slots_.size();
    const Slot& slot = slots_[index];
    const std::size_t last_user = (index + slots_.size() - slot.reuse_distance) % slots_.size();
    device_->wait(Queue::transfer, segments_[plan_.ring_slots[last_user].segment].done);

    auto [block, offset] = plan_.ring.positions[index];
    if (slot.pinned.empty())
        courier_->send(stored_layout(plan_.ring_slots[index].weights, offset), ring_[block],
                       plan_.replayed ? Courier::Reuse::again : Courier::Reuse::once, stop);
    for (const PinnedRun& run : slot.pinned) {
        device_->copy(Queue::transfer, ring_[block].at(offset), run.memory.at(run.offset), run.bytes);
        offset += run.bytes;
    }
    device_->record(Queue::transfer, slot.filled);
    ++sent_;
}

// A pinned slot is sent as soon as the segment that frees its memory is queued, so the bus never waits for the host.
// Any other keeps the host busy, and waits for its own segment's turn, when the device has the most work in hand.
void Executable::send_ahead(std::size_t slots_queued) {
    while (!slots_.empty()) {
        const Slot& next = slots_[sent_ % slots_.size()];
        if (next.pinned.empty() || sent_ >= slots_queued + next.reuse_distance)
            return;
        send_next({});
    }
}

void Executable::run(const std::stop_token& stop) {
    if (std::exchange(interrupted_, true)) {
        device_->finish();
        sent_ = 0;
    }
    std::size_t slot = 0;
    std::size_t finished = 0;
    double flops_ahead = 0;
    for (std::size_t i = 0; i < segments_.size(); ++i) {
        flops_ahead += plan_.segments[i].flops;
        while (i >= finished + 2 &&
               (i >= finished + max_segments_ahead || flops_ahead > 2 * device_->limits().program_flops)) {
            device_->wait(segments_[finished].done);
            flops_ahead -= plan_.segments[finished++].flops;
        }
        check_stop(stop);
        if (slot < slots_.size() && plan_.ring_slots[slot].segment == i) {
            if (sent_ == slot)
                send_next(stop);
            device_->wait(Queue::compute, slots_[slot++].filled);
        }
        device_->run(segments_[i].program);
        device_->record(Queue::compute, segments_[i].done);
        send_ahead(slot);
    }
    sent_ -= slots_.size();
    interrupted_ = false;
}

// The copies land in the arena, which holds nothing between runs; the ring holds the next run's first slots.
RunParts Executable::time_parts(int tries) const {
    const auto compute = [&] {
        for (const Recorded& segment : segments_)
            device_->run(segment.program);
    };
    const auto copy = [&] {
        const auto largest = std::ranges::max_element(plan_.arena.block_bytes);
        courier_->send_blank(plan_.streamed_bytes(),
                             arena_[static_cast<std::size_t>(largest - plan_.arena.block_bytes.begin())], *largest);
    };
    return {median_milliseconds(*device_, tries, compute),
            slots_.empty() ? 0 : median_milliseconds(*device_, tries, copy)};
}

std::vector<Op> Executable::ops() const {
    std::vector<Op> all;
    for (const Recorded& segment : segments_)
        all.insert(all.end(), segment.ops.begin(), segment.ops.end());
    return all;
}

} // namespace tintype
