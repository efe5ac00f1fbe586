#pragma once

#include "render/weights/naming.h"

#include <unordered_map>

namespace tintype::adapters {

/// A checkpoint's text encoders, in the order in which the denoiser reads them.
std::vector<const Component*> text_encoders_of(const Checkpoint& checkpoint);

/// Finds a checkpoint's modules by the paths that LoRAs give them, in any dialect.
class LayerNames {
public:
    struct Module {
        const StoredTensor* weight;
        const StoredTensor* bias; ///< May be null.
    };

    /// What a LoRA takes for one layer.
    struct Layer {
        std::vector<Module> modules; ///< Several if it has their rows one after another.
        bool in_denoiser;
        bool renamed; ///< By the family's layout.
    };

    /// The checkpoint must outlive this.
    explicit LayerNames(const Checkpoint& checkpoint);

    /// `path` is as in LoraLayers. There can be several if it does not say which network it means.
    std::vector<Layer> find(std::string_view path) const;

private:
    std::vector<std::string> denoiser_paths(const std::string& path) const;

    /// By canonical path with underscores: the denoiser's, then each text encoder's.
    std::vector<std::unordered_map<std::string, Module>> networks_;
    const Naming* naming_ = nullptr; ///< Of a transformer; null for a UNet.
    /// The starts of paths in a UNet's original naming, and what they are in diffusers'.
    std::vector<std::pair<std::string, std::string>> original_starts_;
};

} // namespace tintype::adapters
