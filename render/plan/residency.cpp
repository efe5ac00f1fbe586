#include "render/plan/residency.h"

#include "render/plan/preparation.h"

#include <format>

namespace tintype {
namespace {

using Block = WeightStore::Block;

/// Enough to halve blocks a few times and then to come down to a twentieth of the memory.
constexpr int max_attempts = 16;

/// Weights leave in blocks of this share of the room, up to a size that is quick to upload again.
constexpr std::uint64_t blocks_in_room = 16;
constexpr std::uint64_t max_weight_block_bytes = std::uint64_t{256} << 20;

WeightSet addresses_of(std::span<const WeightPtr> weights) {
    WeightSet addresses;
    for (const WeightPtr& weight : weights)
        addresses.insert(weight.get());
    return addresses;
}

WeightStore::Filter has_any_of(const WeightSet& weights) {
    return [&](const Block& block) {
        return std::ranges::any_of(block.weights, [&](const WeightPtr& each) { return weights.contains(each.get()); });
    };
}

std::uint64_t evictable_in(const WeightStore& store) {
    return store.bytes(std::not_fn(&Block::serves_an_executable));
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
        stores_.erase(stage);
}

void Residency::evict(Stage stage) {
    stores_.erase(stage);
    rankings_.erase(stage);
    if (stage == Stage::denoiser)
        pantry_.clear();
}

void Residency::reset() {
    for (const Stage stage : by_worth)
        evict(stage);
    expect_nothing();
    wide_.clear();
    budget_.set_caution({});
}

void Residency::insist(const std::function<void()>& work) {
    const Caution before = caution();
    for (int attempt = 1;; ++attempt) {
        try {
            return work();
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::out_of_memory)
                throw;
            evict_all();
            if (attempt == max_attempts) { // It did not help, and would only slow down a smaller picture.
                budget_.set_caution(before);
                pantry_.clear();
                throw;
            }
            budget_.learn_from_refusal();
            if (attempt > 1 && pantry_.bytes() > 0)
                pantry_.yield_a_quarter();
        }
    }
}

std::uint64_t Residency::resident_bytes(Stage stage) const {
    return stores_.contains(stage) ? stores_.at(stage).bytes() : 0;
}

std::uint64_t Residency::evictable_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [stage, store] : stores_)
        bytes += evictable_in(store);
    return bytes;
}

Plan Residency::resident_plan(const Graph& graph) const {
    return make_plan(graph, device_, {}, caution().block_bytes);
}

// Their ranks would pack them a little differently.
std::uint64_t Residency::weight_bytes_of(const Plan& plan) const {
    std::vector<RankedWeight> weights;
    weights.reserve(plan.weights.size());
    for (const WeightPtr& weight : plan.weights)
        weights.push_back({.resident_bytes = footprint(*weight, device_)});
    return pack_weights(weights, allowance_in(room()).weight_block_bytes, device_).bytes();
}

void Residency::claim(Stage stage, const Plan& resident) {
    auto& [weight_bytes, working_bytes] = claims_[stage];
    weight_bytes = std::max(weight_bytes, weight_bytes_of(resident));
    working_bytes = std::max(working_bytes, granted_bytes(resident, device_) + resident.input_bytes());
}

void Residency::expect(Stage stage, const Graph& graph) {
    try {
        claim(stage, resident_plan(graph));
    } catch (const Error& error) { // It will run in parts, or be refused when its turn comes.
        if (error.kind() != Error::Kind::out_of_memory)
            throw;
    }
}

Allowance Residency::allowance_in(std::uint64_t room) const {
    return {room, room, caution().block_bytes,
            std::min({room / blocks_in_room, max_weight_block_bytes, caution().block_bytes})};
}

Choice Residency::decide(Stage stage, const Graph& graph, const Plan& resident, const Ranking& ranking,
                         std::uint64_t room, const std::map<Stage, WeightStore>& stores) const {
    const WeightStore none;
    const auto store_of = [&](Stage of) -> const WeightStore& { return stores.contains(of) ? stores.at(of) : none; };

    // What another executable holds is there anyway.
    std::vector<RankedWeight> ranked = ranking.weights();
    for (RankedWeight& each : ranked)
        if (const Block* block = store_of(stage).block_of(each.weight); block && block->serves_an_executable())
            each.resident_bytes = 0;
    std::ranges::stable_partition(ranked, [](const RankedWeight& each) { return each.resident_bytes == 0; });
    const auto within = [&](std::uint64_t bytes, std::uint64_t weight_bytes) {
        Allowance allowance = allowance_in(room);
        allowance.bytes = bytes;
        allowance.weight_bytes = weight_bytes;
        return choose(graph, device_, resident, ranked, ranking.upload_bytes(), allowance);
    };
    if (stage == Stage::denoiser)
        return within(room, policy_.stream_denoiser ? 0 : room);

    // In a single run, streaming a weight costs no more than uploading it. So it stays only where it is in nobody's
    // way.
    const WeightSet own = addresses_of(resident.weights);
    const std::uint64_t held = store_of(stage).bytes(has_any_of(own));
    std::uint64_t taken = less_or_zero(evictable_in(store_of(stage)), held);
    std::uint64_t claimed = taken;
    std::uint64_t working = 0;
    for (const Stage worthier : std::ranges::subrange(std::ranges::find(by_worth, stage) + 1, by_worth.end())) {
        const WeightStore& store = store_of(worthier);
        taken += evictable_in(store);
        claimed += evictable_in(store);
        if (const auto found = claims_.find(worthier); found != claims_.end())
            claimed += less_or_zero(found->second.weight_bytes, store.bytes());
    }
    for (const auto& [other, claim] : claims_)
        working = std::max(working, claim.working_bytes);
    const std::uint64_t beside = less_or_zero(room, taken);
    Choice choice = within(beside, std::max(held, less_or_zero(room, claimed + working)));
    return choice.bytes() <= beside || taken == 0 ? std::move(choice) : within(room, 0);
}

std::vector<RankedWeight> Residency::missing(Stage stage, const Choice& choice) {
    std::vector<RankedWeight> weights = choice.kept;
    const WeightStore& store = stores_[stage];
    std::erase_if(weights, [&](const RankedWeight& each) { return store.block_of(each.weight) != nullptr; });
    return weights;
}

// The plan's own weights go last: uploaded again, they may pack more tightly.
bool Residency::evict_one_for(Stage stage, const WeightSet& kept) {
    return std::ranges::any_of(by_worth,
                               [&](Stage any) { return stores_[any].evict_one(std::not_fn(has_any_of(kept))); }) ||
           stores_[stage].evict_one();
}

void Residency::make_way(std::uint64_t bytes) {
    for (const Stage stage : by_worth)
        while (bytes > budget_.trusted_bytes() && stores_[stage].evict_one()) {
        }
}

// False if the room turns out to be less. A driver that is over its budget reports nothing free, not how much is owed.
bool Residency::make_room(Stage stage, const Choice& choice, std::uint64_t room) {
    const WeightSet kept = addresses_of(choice.plan.weights);
    WeightSet streamed;
    for (const Plan::Slot& slot : choice.plan.ring_slots)
        streamed.merge(addresses_of(slot.weights));
    const auto needed = [&] {
        return choice.working_bytes +
               pack_weights(missing(stage, choice), allowance_in(room).weight_block_bytes, device_).bytes();
    };
    while (stores_[stage].evict_one(has_any_of(streamed)) ||
           (needed() > budget_.trusted_bytes() && evict_one_for(stage, kept)))
        if (this->room() < std::min(room, choice.bytes()))
            return false;
    if (needed() > budget_.possible_bytes())
        throw budget_.no_room(needed() + device_.allocated_bytes());
    return true;
}

Executable Residency::load(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop) {
    if (graph.activations() != activations(stage))
        throw failure(std::format("A graph in {} was given to a stage in {}.", name_of(graph.activations()),
                                  name_of(activations(stage))));
    const Plan resident = resident_plan(graph);
    if (stage == Stage::denoiser)
        claim(stage, resident);
    Ranking& ranking = rankings_[stage];
    if (!ranking.serves(resident))
        ranking = Ranking(resident, device_);

    Choice choice;
    std::uint64_t room = 0;
    do {
        room = this->room();
        choice = decide(stage, graph, resident, ranking, room, stores_);
    } while (!make_room(stage, choice, room));

    WeightStore& store = stores_[stage];
    if (const std::vector<RankedWeight> weights = missing(stage, choice); !weights.empty())
        store.upload(device_, courier_, weights, activations(stage), allowance_in(room), stop);
    std::vector<ResidentWeight> places;
    places.reserve(choice.plan.weights.size());
    for (const WeightPtr& weight : choice.plan.weights)
        places.push_back(store.place_of(weight));

    choice.plan.replayed = stage == Stage::denoiser;
    Executable executable(device_, courier_, std::move(choice.plan), std::move(places), std::move(inputs));
    if (stage == Stage::denoiser) // Pinning comes last, since we can do without it.
        executable.stream_from(pantry_.stock(executable.plan(), policy_.host_memory(), *courier_, stop));
    budget_.settle();
    return executable;
}

Array Residency::evaluate(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop) {
    Executable executable = load(stage, graph, std::move(inputs), stop);
    executable.run(stop);
    device_.finish();
    return executable.output();
}

Footprint Residency::foresee(Stage stage, const Graph& graph) {
    Plan resident;
    Choice choice;
    const std::uint64_t ours = device_.allocated_bytes();
    try {
        resident = resident_plan(graph);
        choice = decide(stage, graph, resident, Ranking(resident, device_),
                        less_or_zero(budget_.trusted_bytes(ours), resident.input_bytes()), {});
    } catch (const Error& error) { // One of its tensors is more than the device can hold or address.
        if (error.kind() != Error::Kind::out_of_memory)
            throw;
        return {};
    }
    const std::uint64_t bytes = choice.bytes() + resident.input_bytes();
    return {.runs = bytes <= budget_.possible_bytes(ours),
            .peak_bytes = bytes + device_.limits().overhead_bytes,
            .resident_bytes = choice.kept_bytes,
            .streamed_bytes = choice.plan.streamed_bytes(),
            .pinned_bytes = stage == Stage::denoiser ? pantry_.foresee(choice.plan, policy_.host_memory()) : 0,
            .plan = std::move(choice.plan)};
}

bool Residency::would_fit(const Graph& graph, const Streaming& streaming, std::uint64_t beside) {
    try {
        const Plan plan = make_plan(graph, device_, streaming, caution().block_bytes);
        return granted_bytes(plan, device_) + weight_bytes_of(plan) + beside <= room() &&
               std::ranges::all_of(plan.arena.block_bytes,
                                   [&](std::uint64_t block) { return block <= caution().block_bytes; });
    } catch (const Error& error) { // One of its tensors is more than the device can hold or address.
        if (error.kind() != Error::Kind::out_of_memory)
            throw;
        return false;
    }
}

bool Residency::has_room(const Graph& graph, std::uint64_t beside) {
    return would_fit(graph, {addresses_of(graph.weights())}, beside);
}

bool Residency::has_room_with_weights(const Graph& graph, std::uint64_t beside) {
    return would_fit(graph, {}, beside);
}

void Residency::require_room(std::uint64_t bytes) const {
    if (bytes > budget_.possible_bytes(evictable_bytes()))
        throw budget_.no_room(bytes);
}

} // namespace tintype
