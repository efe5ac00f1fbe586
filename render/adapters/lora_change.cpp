#include "render/adapters/lora_change.h"

#include <algorithm>

namespace tintype::adapters {
namespace {

using enum LoraRole;
using Product = Weight::Patch::Product;

struct LowRank {
    Factor outputs; ///< [rows, rank]
    Factor inputs;  ///< [rank, columns]
};

/// LyCORIS turns the first factor round where there is a core, but not in a LoCon.
LowRank lycoris_pair(const LoraLayer& layer, LoraRole a, LoraRole b, LoraRole core) {
    if (!layer[core])
        return {stored(layer[a]), stored(layer[b])};
    return {transposed(stored(layer[a])), with_core(stored(layer[core]), stored(layer[b]))};
}

Change locon(const LoraLayer& layer, const StoredTensor& weight) {
    const Factor inputs = layer[mid] ? with_core(stored(layer[mid]), stored(layer[down])) : stored(layer[down]);
    return {&weight, Product::low_rank, {stored(layer[up]), inputs}, true, inputs.rows};
}

Change loha(const LoraLayer& layer, const StoredTensor& weight) {
    const auto [a, b] = lycoris_pair(layer, hada_a1, hada_b1, hada_core1);
    const auto [c, d] = lycoris_pair(layer, hada_a2, hada_b2, hada_core2);
    return {&weight, Product::hadamard, {a, b, c, d}, true, b.rows};
}

// Either side may be whole or of low rank. If both are whole, there is no rank to divide alpha by.
Change lokr(const LoraLayer& layer, const StoredTensor& weight) {
    const Factor a = stored(layer[kron_a1]), b = stored(layer[kron_b1]);
    const auto [c, d] = lycoris_pair(layer, kron_a2, kron_b2, kron_core2);
    return {&weight,
            Product::kronecker,
            {layer[kron1] ? stored(layer[kron1]) : a * b, layer[kron2] ? stored(layer[kron2]) : c * d},
            true,
            d ? d.rows : b.rows};
}

Change whole(const LoraLayer& layer, const StoredTensor& weight) {
    return {&weight, Product::whole, {stored(layer[diff])}};
}

struct AdapterKind {
    LoraRole telltale;
    Change (*change)(const LoraLayer&, const StoredTensor& weight);
};

constexpr AdapterKind adapter_kinds[] = {
    {down, locon}, {up, locon}, {hada_a1, loha}, {kron1, lokr}, {kron_a1, lokr}, {diff, whole},
};

// PEFT always measures rows, though it stores a filter's lengths as [1, rows, 1, 1]. LyCORIS's shape tells which.
Factor magnitude_of(const LoraLayer& layer, const StoredTensor& weight) {
    const Factor lengths = stored(layer[magnitude] ? layer[magnitude] : layer[dora_scale]);
    if (weight.shape.size() < 2)
        return {};
    if (layer[magnitude] || lengths.cols == 1)
        return reshaped(lengths, weight.shape[0], 1);
    return lengths.has_size(1, weight.shape[1]) ? lengths : Factor{};
}

bool fits(const Change& change) {
    const Factor target = stored(change.target);
    const std::vector<Factor>& f = change.factors;
    const auto gives_target = [&](const Factor& a, const Factor& b) {
        return a.cols == b.rows && target.has_size(a.rows, b.cols);
    };
    if (!target)
        return false;
    switch (change.product) {
    case Product::whole:
        return target.has_size(f[0].rows, f[0].cols);
    case Product::low_rank:
        return gives_target(f[0], f[1]);
    case Product::hadamard:
        return gives_target(f[0], f[1]) && gives_target(f[2], f[3]);
    case Product::kronecker:
        return target.has_size(f[0].rows * f[1].rows, f[0].cols * f[1].cols);
    }
    return false;
}

} // namespace

Weight::Patch Change::patch(double scale, double strength) const {
    Weight::Patch result{.product = product,
                         .scale = static_cast<float>(scale),
                         .strength = static_cast<float>(strength),
                         .first_row = static_cast<int>(first_row)};
    result.factors.reserve(factors.size());
    for (const Factor& factor : factors)
        result.factors.push_back(factor.values());
    if (magnitude)
        result.magnitude = magnitude.values();
    return result;
}

std::vector<Change> changes_of(const LoraLayer& layer, const StoredTensor& weight, const StoredTensor* bias) {
    std::vector<Change> changes;
    const auto* kind = std::ranges::find_if(adapter_kinds, [&](const AdapterKind& row) { return layer[row.telltale]; });
    if (kind != std::end(adapter_kinds)) {
        Change& change = changes.emplace_back(kind->change(layer, weight));
        if (layer[magnitude] || layer[dora_scale]) {
            change.magnitude = magnitude_of(layer, weight);
            if (!change.magnitude)
                return {};
        }
    }
    if (layer[up_bias])
        changes.push_back({bias, Product::whole, {stored(layer[up_bias])}, true, stored(layer[down]).rows});
    if (layer[diff_bias])
        changes.push_back({bias, Product::whole, {stored(layer[diff_bias])}});
    if (!std::ranges::all_of(changes, fits))
        changes.clear();
    return changes;
}

} // namespace tintype::adapters
