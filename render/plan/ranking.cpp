#include "render/plan/ranking.h"

#include "render/plan/preparation.h"
#include "render/plan/ring.h"

#include <cmath>

namespace tintype {
namespace {

/// Roughly what a card computes in the time that it takes to move a byte of its own memory.
constexpr double flops_per_byte = 100;
/// A weight of less than this share of all costs more to send and prepare than to keep: biases, and norms' scales.
constexpr std::uint64_t trifling_share = 8192;
/// Weights this share of a run apart compete for the bus half as much as neighbours do.
constexpr double reach = 1.0 / 64;

double work_of(const Plan::Step& step) {
    const auto bytes = [](const View& view) { return static_cast<double>(view.rows * view.cols) * 2; };
    const Op op = step.unplaced();
    double moved = bytes(op.out);
    for (const View& input : op.in)
        moved += bytes(input);
    return std::max(flops_of(op), flops_per_byte * moved);
}

std::vector<RankedWeight> timed_weights(const Plan& resident, Device& device) {
    std::vector<RankedWeight> weights;
    weights.reserve(resident.weights.size());
    for (const WeightPtr& weight : resident.weights)
        weights.push_back({weight, HUGE_VAL, footprint(*weight, device), stored_bytes(*weight)});
    double work = 0;
    for (const Plan::Segment& segment : resident.segments) {
        for (const Plan::Step& step : segment.steps) {
            for (const Plan::Operand& input : step.in)
                if (input.space == Plan::Operand::Space::weight)
                    weights[input.index].time = std::min(weights[input.index].time, work);
            work += work_of(step);
        }
    }
    for (RankedWeight& weight : weights)
        weight.time /= work;
    return weights;
}

/// How much streaming one weight is in the way of another. One run follows another, so time is a circle.
double pressure(const RankedWeight& from, const RankedWeight& on) {
    const double apart = std::abs(from.time - on.time);
    const double distance = std::min(apart, 1 - apart) / reach;
    return static_cast<double>(from.stored_bytes) / (1 + distance * distance);
}

/// Again and again, takes the weight around which the bus is most crowded by those that are left.
void order_by_crowding(std::span<RankedWeight> weights) {
    std::vector<double> crowding(weights.size());
    for (std::size_t i = 0; i < weights.size(); ++i)
        for (const RankedWeight& other : weights)
            crowding[i] += pressure(other, weights[i]);
    for (std::size_t next = 0; next < weights.size(); ++next) {
        const auto most = std::max_element(crowding.begin() + static_cast<std::ptrdiff_t>(next), crowding.end());
        std::swap(weights[next], weights[static_cast<std::size_t>(most - crowding.begin())]);
        std::swap(crowding[next], *most);
        for (std::size_t i = next + 1; i < weights.size(); ++i)
            crowding[i] -= pressure(weights[next], weights[i]);
    }
}

} // namespace

Ranking::Ranking(const Plan& resident, Device& device)
    : as_planned_(resident.weights), weights_(timed_weights(resident, device)), flops_(resident.flops) {
    const std::uint64_t trifle = stored_bytes(as_planned_) / trifling_share;
    order_by_crowding(
        std::ranges::stable_partition(weights_, [&](const RankedWeight& each) { return each.stored_bytes < trifle; }));

    std::vector<WeightPtr> prepared = as_planned_;
    std::erase_if(prepared, [&](const WeightPtr& weight) { return stays_stored(*weight, device); });
    const Plan upload = make_upload_plan(prepared, resident.activations, device, any_size);
    upload_bytes_ = upload.arena.bytes() + std::max(upload.ring.bytes(), upload_ring_bytes(upload.streamed_bytes()));
}

bool Ranking::serves(const Plan& resident) const {
    return resident.weights == as_planned_ && resident.flops <= 2 * flops_ && flops_ <= 2 * resident.flops;
}

std::uint64_t ample_ring_bytes(std::span<const RankedWeight> streamed) {
    std::vector<std::pair<double, std::uint64_t>> needs;
    std::uint64_t total = 0;
    std::uint64_t slot = 0;
    for (const RankedWeight& weight : streamed) {
        needs.emplace_back(weight.time, weight.stored_bytes);
        total += weight.stored_bytes;
        slot = std::max(slot, weight.stored_bytes);
    }
    slot = std::max(slot, preferred_slot_bytes(total));
    std::ranges::sort(needs);

    // The ring holds the swing between what a steady bus has brought and what has been used.
    double used = 0;
    double most = 0;
    double least = 0;
    for (const auto& [time, bytes] : needs) {
        most = std::max(most, time * static_cast<double>(total) - used);
        used += static_cast<double>(bytes);
        least = std::min(least, time * static_cast<double>(total) - used);
    }
    const auto swing = static_cast<std::uint64_t>(most - least);

    // One slot is read while one fills, and a lap leaves up to one unused. Beyond that, what the ring takes must be
    // streamed as well: so a twentieth of the time may be lost, and the traffic grows by at most a sixth.
    return std::clamp(less_or_zero(swing + slot, total / 20), 3 * slot, 3 * slot + total / 6);
}

} // namespace tintype
