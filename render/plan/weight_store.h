#pragma once

#include "render/plan/choice.h"
#include "render/plan/executable.h"

#include <functional>

namespace tintype {

/// The weights of one stage that are on a device, in blocks that leave it one at a time.
class WeightStore {
public:
    struct Block {
        Memory memory;
        std::uint64_t bytes;
        std::vector<WeightPtr> weights;

        /// Evicting it would then free nothing.
        bool serves_an_executable() const { return memory.buffer.use_count() > 1; }
    };
    using Filter = std::function<bool(const Block&)>;

    /// Null if the weight is not here.
    const Block* block_of(const WeightPtr& weight) const;
    ResidentWeight place_of(const WeightPtr& weight) const;
    /// Of the blocks that pass, or of all.
    std::uint64_t bytes(const Filter& filter = {}) const;

    /// Adds weights, of which the last will be the first to go.
    void upload(Device& device, const std::shared_ptr<Courier>& courier, std::span<const RankedWeight> weights,
                DType activations, const Allowance& allowance, const std::stop_token& stop);
    /// Evicts the latest block that passes and serves no executable, and says whether there was one.
    bool evict_one(const Filter& filter = {});

private:
    struct Place {
        const Block* block;
        std::uint64_t offset;
    };

    std::list<Block> blocks_;
    std::map<const Weight*, Place> places_;
};

} // namespace tintype
