#include "render/plan/residency.h"

#include "render/plan/preparation.h"

#include <cmath>
#include <format>

namespace tintype {
namespace {

/// Enough to halve blocks a few times and then to come down to a twentieth of the memory.
constexpr int max_attempts = 16;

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

DType Residency::activations(Stage stage) const {
    const Tier& tier = device_.tier();
    return wide_.contains(stage) ? tier.wide.value_or(tier.activations) : tier.activations;
}

void Residency::set_wide(Stage stage, bool wide) {
    const DType before = activations(stage);
    if (wide)
        wide_.insert(stage);
    else
        wide_.erase(stage);
    if (activations(stage) != before)
        evict(stage);
}

void Residency::reset() {
    evict_all();
    wide_.clear();
    caution_ = {};
}

void Residency::insist(const std::function<void()>& work) {
    const Caution before = caution_;
    for (int attempt = 1;; ++attempt) {
        try {
            return work();
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::out_of_memory)
                throw;
            evict_all();
            if (attempt == max_attempts) {
                caution_ = before; // It did not help, and would only slow down a smaller picture.
                throw;
            }
            caution_.learn_from(device_.last_demand());
        }
    }
}

std::uint64_t Residency::available_bytes() const {
    std::uint64_t bytes = device_.memory_use().available_bytes;
    if (policy_.limit > 0)
        bytes = std::min(bytes, less_or_zero(policy_.limit, device_.allocated_bytes()));
    return less_or_zero(bytes, device_.limits().overhead_bytes);
}

std::uint64_t Residency::trusted_bytes() const {
    return std::min(available_bytes(), less_or_zero(caution_.total_bytes, device_.allocated_bytes()));
}

Plan Residency::plan_for(const Graph& graph, const WeightSet& streamed) const {
    return make_plan(graph, device_, streamed, caution_.block_bytes);
}

Plan Residency::upload_plan(Stage stage, std::vector<WeightPtr> weights) const {
    std::erase_if(weights, [&](const WeightPtr& weight) { return stays_stored(*weight, device_); });
    return make_upload_plan(weights, activations(stage), device_, caution_.block_bytes);
}

std::uint64_t Residency::resident_bytes(Stage stage) const {
    return stages_.contains(stage) ? stages_.at(stage).bytes : 0;
}

std::uint64_t Residency::resident_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [stage, weights] : stages_)
        bytes += weights.bytes;
    return bytes;
}

std::vector<WeightPtr> Residency::missing(Stage stage, const Plan& plan) {
    std::vector<WeightPtr> weights = plan.weights;
    std::erase_if(weights, [&](const WeightPtr& weight) { return stages_[stage].weights.contains(weight); });
    return weights;
}

// The upload has returned its slots before the plan allocates anything.
std::uint64_t Residency::needed_bytes(Stage stage, const Plan& plan) {
    const std::vector<WeightPtr> weights = missing(stage, plan);
    std::uint64_t bytes = std::max(plan.working_bytes(), upload_plan(stage, weights).working_bytes());
    for (const WeightPtr& weight : weights)
        bytes += footprint(*weight, device_);
    return bytes;
}

// What goes must come back for the next picture, so the smallest set of stages that makes room goes; or else all.
bool Residency::evict_others(Stage stage, std::uint64_t wanted_bytes) {
    struct Choice {
        std::vector<Stage> stages;
        std::uint64_t bytes = 0;
    };
    std::vector<Choice> choices(1);
    for (const auto& [other, weights] : stages_) {
        for (std::size_t i = 0, count = choices.size(); i < count && other != stage; ++i) {
            Choice with = choices[i];
            with.stages.push_back(other);
            with.bytes += weights.bytes;
            choices.push_back(std::move(with));
        }
    }
    const Choice* best = &choices.back();
    for (const Choice& choice : choices)
        if (choice.bytes >= wanted_bytes && choice.bytes < best->bytes)
            best = &choice;
    for (const Stage other : best->stages)
        evict(other);
    return !best->stages.empty();
}

Plan Residency::fit(Stage stage, const Graph& graph) {
    const bool forced = policy_.stream_denoiser && stage == Stage::denoiser;
    Plan plan = plan_for(graph, forced ? every_weight(graph) : WeightSet{});
    const std::uint64_t needed = needed_bytes(stage, plan);
    for (std::uint64_t trusted = trusted_bytes(); needed > trusted; trusted = trusted_bytes())
        if (!evict_others(stage, needed - trusted))
            return stream(stage, graph);
    return plan;
}

// A fixed set stays and the rest streams: a pass over all weights in turn would defeat any cache.
Plan Residency::stream(Stage stage, const Graph& graph) {
    Plan all_streamed = plan_for(graph, every_weight(graph));
    const std::uint64_t least = all_streamed.working_bytes();
    if (least > trusted_bytes())
        evict(stage);
    if (least > available_bytes())
        throw no_room(least + device_.allocated_bytes() + device_.limits().overhead_bytes, policy_.limit);
    return keep_what_fits(stage, graph, std::move(all_streamed), trusted_bytes());
}

// Keeping a weight shifts the arena and the slots a little, so a plan is taken only once it is seen to fit.
Plan Residency::keep_what_fits(Stage stage, const Graph& graph, Plan all_streamed, std::uint64_t available) {
    const std::uint64_t least = all_streamed.working_bytes();
    for (std::uint64_t room = less_or_zero(available, least); room > 0; room = less_or_zero(room, 1 + available / 32)) {
        WeightSet streamed;
        std::uint64_t kept = 0;
        for (const WeightPtr& weight : graph.weights()) {
            const std::uint64_t bytes = stages_[stage].weights.contains(weight) ? 0 : footprint(*weight, device_);
            if (kept + bytes <= room)
                kept += bytes;
            else
                streamed.insert(weight.get());
        }
        if (Plan plan = plan_for(graph, streamed); needed_bytes(stage, plan) <= available)
            return plan;
    }
    return all_streamed;
}

void Residency::upload(Stage stage, std::vector<WeightPtr> weights, const std::stop_token& stop) {
    // Those that stay in their stored bytes come first, and so go straight to their places in one run.
    const auto stored_count = static_cast<std::size_t>(
        std::ranges::stable_partition(weights, [&](const WeightPtr& weight) { return stays_stored(*weight, device_); })
            .begin() -
        weights.begin());
    std::vector<std::uint64_t> sizes(weights.size());
    std::ranges::transform(weights, sizes.begin(),
                           [&](const WeightPtr& weight) { return footprint(*weight, device_); });
    const ArenaLayout layout = pack_in_order(sizes, device_.limits().max_buffer_bytes, caution_.block_bytes);

    std::vector<Memory> blocks;
    blocks.reserve(layout.block_bytes.size());
    for (const std::uint64_t bytes : layout.block_bytes)
        blocks.push_back(device_.allocate(bytes));
    std::vector<ResidentWeight> places;
    places.reserve(weights.size());
    std::map<std::size_t, std::vector<Transfer>> stored; // By block.
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const auto [block, offset] = layout.positions[i];
        places.push_back({blocks[block], offset});
        if (i < stored_count)
            std::ranges::move(stored_layout(*weights[i], offset), std::back_inserter(stored[block]));
    }

    for (const auto& [block, transfers] : stored) {
        courier_->reserve(layout.block_bytes[block]);
        courier_->send(transfers, blocks[block], Courier::Reuse::once, stop);
    }
    if (const std::span prepared = std::span(places).subspan(stored_count); !prepared.empty()) {
        Executable(device_, courier_, upload_plan(stage, weights), {prepared.begin(), prepared.end()}, {}).run(stop);
    }
    device_.finish();
    for (std::size_t i = 0; i < weights.size(); ++i)
        stages_[stage].weights.emplace(weights[i], places[i]);
    stages_[stage].bytes += layout.bytes();
}

Executable Residency::load(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop) {
    if (graph.activations() != activations(stage))
        throw failure(std::format("A graph in {} was given to a stage in {}.", name_of(graph.activations()),
                                  name_of(activations(stage))));
    Plan plan = fit(stage, graph);
    if (std::vector<WeightPtr> weights = missing(stage, plan); !weights.empty())
        upload(stage, std::move(weights), stop);
    std::vector<ResidentWeight> places;
    places.reserve(plan.weights.size());
    for (const WeightPtr& weight : plan.weights)
        places.push_back(stages_[stage].weights.at(weight));
    return {device_, courier_, std::move(plan), std::move(places), std::move(inputs)};
}

Array Residency::evaluate(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop) {
    Executable executable = load(stage, graph, std::move(inputs), stop);
    executable.run(stop);
    device_.finish();
    return executable.output();
}

Footprint Residency::foresee(Stage stage, const Graph& graph) {
    Residency empty(device_, policy_);
    empty.wide_ = wide_;
    empty.caution_ = caution_;
    const bool forced = policy_.stream_denoiser && stage == Stage::denoiser;
    Footprint found{.plan = plan_for(graph, forced ? every_weight(graph) : WeightSet{})};
    std::uint64_t inputs = 0;
    for (const auto& [shape, dtype] : found.plan.inputs)
        inputs += static_cast<std::uint64_t>(shape.rows() * shape.channels) * size_of(dtype);
    const std::uint64_t available = less_or_zero(available_bytes() + device_.allocated_bytes(), inputs);
    if (empty.needed_bytes(stage, found.plan) > available)
        found.plan = empty.keep_what_fits(stage, graph, plan_for(graph, every_weight(graph)), available);
    const std::uint64_t needed = empty.needed_bytes(stage, found.plan);
    found.runs = needed <= available;
    found.peak_bytes = needed + inputs + device_.limits().overhead_bytes;
    for (const WeightPtr& weight : found.plan.weights)
        found.resident_bytes += footprint(*weight, device_);
    for (const Plan::Segment& segment : found.plan.segments)
        for (const Transfer& transfer : segment.transfers)
            found.streamed_bytes += transfer.values.bytes.size();
    return found;
}

std::uint64_t Residency::room() const {
    const std::uint64_t evictable = resident_bytes();
    return std::min(available_bytes() + evictable,
                    less_or_zero(caution_.total_bytes, less_or_zero(device_.allocated_bytes(), evictable)));
}

bool Residency::would_fit(const Graph& graph, const WeightSet& streamed) {
    try {
        const Plan plan = plan_for(graph, streamed);
        std::uint64_t bytes = plan.working_bytes();
        for (const WeightPtr& weight : plan.weights)
            bytes += footprint(*weight, device_);
        return bytes <= room() && std::ranges::all_of(plan.arena.block_bytes, [&](std::uint64_t block) {
                   return block <= caution_.block_bytes;
               });
    } catch (const Error& error) { // One of its tensors is more than the device can hold or address.
        if (error.kind() != Error::Kind::out_of_memory)
            throw;
        return false;
    }
}

bool Residency::has_room(const Graph& graph) {
    return would_fit(graph, every_weight(graph));
}

bool Residency::has_room_with_weights(const Graph& graph) {
    return would_fit(graph, {});
}

void Residency::require_room(std::uint64_t bytes) const {
    if (bytes > available_bytes() + resident_bytes())
        throw no_room(bytes + device_.limits().overhead_bytes, policy_.limit);
}

} // namespace tintype
