#include "render/plan/weight_store.h"

#include "render/plan/preparation.h"

#include <numeric>

namespace tintype {

const WeightStore::Block* WeightStore::block_of(const WeightPtr& weight) const {
    const auto found = places_.find(weight.get());
    return found == places_.end() ? nullptr : found->second.block;
}

ResidentWeight WeightStore::place_of(const WeightPtr& weight) const {
    const auto [block, offset] = places_.at(weight.get());
    return {block->memory, offset};
}

std::uint64_t WeightStore::bytes(const Filter& filter) const {
    std::uint64_t bytes = 0;
    for (const Block& block : blocks_)
        bytes += !filter || filter(block) ? block.bytes : 0;
    return bytes;
}

void WeightStore::upload(Device& device, const std::shared_ptr<Courier>& courier, std::span<const RankedWeight> weights,
                         DType activations, const Allowance& allowance, const std::stop_token& stop) {
    const ArenaLayout layout = pack_weights(weights, allowance.weight_block_bytes, device);
    std::list<Block> added;
    std::vector<Block*> blocks;
    blocks.reserve(layout.block_bytes.size());
    for (const std::uint64_t bytes : layout.block_bytes)
        blocks.push_back(&added.emplace_back(device.allocate(bytes), bytes));

    // In the order of their use, which is near that of their file: a disk reads that faster.
    std::vector<std::size_t> order(weights.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return weights[i].time; });
    std::vector<WeightPtr> prepared;
    std::vector<ResidentWeight> places;
    for (const std::size_t i : order) {
        const WeightPtr& weight = weights[i].weight;
        const auto [index, offset] = layout.positions[i];
        Block& block = *blocks[index];
        block.weights.push_back(weight);
        if (stays_stored(*weight, device)) {
            courier->reserve(block.bytes);
            courier->send(stored_layout(*weight, offset), block.memory, Courier::Reuse::once, stop);
        } else {
            prepared.push_back(weight);
            places.push_back({block.memory, offset});
        }
    }
    if (!prepared.empty())
        Executable(device, courier, make_upload_plan(prepared, activations, device, allowance.block_bytes),
                   std::move(places), {})
            .run(stop);
    device.finish();

    for (std::size_t i = 0; i < weights.size(); ++i)
        places_[weights[i].weight.get()] = {blocks[layout.positions[i].block], layout.positions[i].offset};
    blocks_.splice(blocks_.end(), added);
}

bool WeightStore::evict_one(const Filter& filter) {
    const auto latest = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Block& block) {
        return !block.serves_an_executable() && (!filter || filter(block));
    });
    if (latest == blocks_.rend())
        return false;
    for (const WeightPtr& weight : latest->weights)
        places_.erase(weight.get());
    blocks_.erase(std::next(latest).base());
    return true;
}

} // namespace tintype
