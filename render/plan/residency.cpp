#include "render/plan/residency.h"

#include <cmath>
#include <format>

namespace tintype {
namespace {

WeightSet every_weight(const Graph& graph) {
    WeightSet weights;
    for (const WeightPtr& weight : graph.weights())
        weights.insert(weight.get());
    return weights;
}

Error no_room(std::uint64_t needed, std::uint64_t limit) {
    constexpr double mebibyte = 1 << 20;
    return {Error::Kind::out_of_memory,
            std::format("This needs {:.0f} MiB of the device's memory, which is more than {}.",
                        std::ceil(static_cast<double>(needed) / mebibyte),
                        limit > 0 && needed > limit ? "the memory limit" : "is free"),
            "Choose a smaller size, close other programs, or raise the memory limit if you set one."};
}

std::uint64_t less_or_zero(std::uint64_t from, std::uint64_t amount) {
    return from - std::min(from, amount);
}

} // namespace

std::uint64_t Residency::available_bytes() const {
    std::uint64_t bytes = device_.memory_use().available_bytes;
    if (policy_.limit > 0)
        bytes = std::min(bytes, less_or_zero(policy_.limit, device_.allocated_bytes()));
    return less_or_zero(bytes, device_.limits().overhead_bytes);
}

std::uint64_t Residency::prepared_bytes(const Weight& weight) const {
    return aligned(device_.weight_bytes(weight.kind, weight.rows, weight.cols));
}

std::uint64_t Residency::resident_bytes(Stage stage) const {
    return stages_.contains(stage) ? stages_.at(stage).bytes : 0;
}

std::vector<WeightPtr> Residency::missing(Stage stage, const Plan& plan) {
    std::vector<WeightPtr> weights = plan.weights;
    std::erase_if(weights, [&](const WeightPtr& weight) { return stages_[stage].weights.contains(weight); });
    return weights;
}

// The upload has returned its slots before the plan allocates anything.
std::uint64_t Residency::needed_bytes(Stage stage, const Plan& plan) {
    const std::vector<WeightPtr> weights = missing(stage, plan);
    std::uint64_t bytes = std::max(plan.working_bytes(), make_upload_plan(weights, device_).working_bytes());
    for (const WeightPtr& weight : weights)
        bytes += prepared_bytes(*weight);
    return bytes;
}

// The smallest stage is the cheapest to bring back for the next picture.
bool Residency::evict_smallest_but(Stage stage) {
    auto smallest = stages_.end();
    for (auto other = stages_.begin(); other != stages_.end(); ++other)
        if (other->first != stage && (smallest == stages_.end() || other->second.bytes < smallest->second.bytes))
            smallest = other;
    if (smallest == stages_.end())
        return false;
    stages_.erase(smallest);
    return true;
}

Plan Residency::fit(Stage stage, const Graph& graph) {
    const bool forced = policy_.stream_denoiser && stage == Stage::denoiser;
    Plan plan = make_plan(graph, device_, forced ? every_weight(graph) : WeightSet{});
    const std::uint64_t needed = needed_bytes(stage, plan);
    while (needed > available_bytes())
        if (!evict_smallest_but(stage))
            return stream(stage, graph);
    return plan;
}

// A fixed set stays and the rest streams: a pass over all weights in turn would defeat any cache.
Plan Residency::stream(Stage stage, const Graph& graph) {
    WeightSet streamed = every_weight(graph);
    Plan all_streamed = make_plan(graph, device_, streamed);
    const std::uint64_t least = all_streamed.working_bytes();
    if (least > available_bytes())
        evict(stage);
    const std::uint64_t available = available_bytes();
    if (least > available)
        throw no_room(least + device_.allocated_bytes() + device_.limits().overhead_bytes, policy_.limit);

    // Keeping a weight shifts the arena and the slots a little, so a plan is taken only once it is seen to fit.
    for (std::uint64_t room = available - least; room > 0; room = less_or_zero(room, 1 + available / 32)) {
        streamed.clear();
        std::uint64_t kept = 0;
        for (const WeightPtr& weight : graph.weights()) {
            const std::uint64_t bytes = stages_[stage].weights.contains(weight) ? 0 : prepared_bytes(*weight);
            if (kept + bytes <= room)
                kept += bytes;
            else
                streamed.insert(weight.get());
        }
        if (Plan plan = make_plan(graph, device_, streamed); needed_bytes(stage, plan) <= available)
            return plan;
    }
    return all_streamed;
}

void Residency::upload(Stage stage, std::span<const WeightPtr> weights, const std::stop_token& stop) {
    std::vector<Lifetime> sizes;
    for (const WeightPtr& weight : weights)
        sizes.push_back({prepared_bytes(*weight)});
    const ArenaLayout layout = plan_arena(sizes, device_.limits().max_buffer_bytes);

    std::vector<Memory> blocks;
    blocks.reserve(layout.block_bytes.size());
    for (const std::uint64_t bytes : layout.block_bytes)
        blocks.push_back(device_.allocate(bytes));
    std::vector<ResidentWeight> places;
    places.reserve(weights.size());
    for (const auto& [block, offset] : layout.positions)
        places.push_back({blocks[block], offset});

    Executable(device_, make_upload_plan(weights, device_), places, {}).run(stop);
    device_.finish();
    for (std::size_t i = 0; i < weights.size(); ++i)
        stages_[stage].weights.emplace(weights[i], places[i]);
    stages_[stage].bytes += layout.bytes();
}

Executable Residency::load(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop) {
    Plan plan = fit(stage, graph);
    if (const std::vector<WeightPtr> weights = missing(stage, plan); !weights.empty())
        upload(stage, weights, stop);
    std::vector<ResidentWeight> places;
    places.reserve(plan.weights.size());
    for (const WeightPtr& weight : plan.weights)
        places.push_back(stages_[stage].weights.at(weight));
    return {device_, std::move(plan), std::move(places), std::move(inputs)};
}

Array Residency::evaluate(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop) {
    Executable executable = load(stage, graph, std::move(inputs), stop);
    executable.run(stop);
    device_.finish();
    return executable.output();
}

std::uint64_t Residency::room() const {
    std::uint64_t bytes = available_bytes();
    for (const auto& [stage, weights] : stages_)
        bytes += weights.bytes;
    return bytes;
}

bool Residency::has_room(const Graph& graph) {
    try {
        return make_plan(graph, device_, every_weight(graph)).working_bytes() <= room();
    } catch (const Error& error) { // One of its tensors is more than the device can hold or address.
        if (error.kind() != Error::Kind::out_of_memory)
            throw;
        return false;
    }
}

void Residency::require_room(std::uint64_t bytes) const {
    if (bytes > room())
        throw no_room(bytes + device_.limits().overhead_bytes, policy_.limit);
}

} // namespace tintype
