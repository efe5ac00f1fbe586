#pragma once

#include "render/adapters/factor.h"
#include "render/weights/lora_layers.h"

namespace tintype::adapters {

/// What one layer of a LoRA does to one tensor of a model, worked out from their shapes alone.
struct Change {
    const StoredTensor* target;
    Weight::Patch::Product product;
    std::vector<Factor> factors;
    bool scaled = false;   ///< By alpha over the rank.
    std::int64_t rank = 0; ///< 0 if the factors do not show it.
    Factor magnitude{};
    std::int64_t first_row = 0; ///< As in Weight::Patch.

    Weight::Patch patch(double scale, double strength) const;
};

/// For a module's weight and its bias, which may be null. Empty unless the whole layer fits them.
std::vector<Change> changes_of(const LoraLayer& layer, const StoredTensor& weight, const StoredTensor* bias);

} // namespace tintype::adapters
