#pragma once

#include "render/adapters/layer_names.h"
#include "render/adapters/lora_change.h"

// A LoRA may take for one layer what a model has as several, such as queries, keys and values.

namespace tintype::adapters {

/// The layer's changes to the modules, taken as one with their rows stacked. Each comes in pieces, one for each module.
/// Empty unless the whole layer fits.
std::vector<std::vector<Change>> stacked_changes(const LoraLayer& layer, std::span<const LayerNames::Module> modules);

/// One for each piece of a change.
std::vector<Weight::Patch> patches_of(std::span<const Change> pieces, double scale, double strength);

} // namespace tintype::adapters
