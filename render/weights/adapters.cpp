#include "render/weights/adapters.h"

#include "render/weights/layout.h"

#include <algorithm>

namespace tintype {
namespace {

struct Clue {
    std::string_view family;
    std::string_view part;   ///< Of a layer's path.
    std::int64_t extent = 0; ///< Its inputs or its outputs; 0 if the path is enough.
};

// After the layouts' own, the first row that matches decides. Metadata is no help: trainers write the wrong base model
// into it.
constexpr Clue unet_clues[] = {
    {"sdxl", "attn2_", 2048},
    {"sd1", "attn2_", 768},
    {"sd2", "attn2_", 1024},
    // Without a width to go by: only SDXL stacks transformer blocks, or attends at its lowest level.
    {"sdxl", "_transformer_blocks_1_attn2"},
    {"sdxl", "up_blocks_0_attentions_"},
    {"sdxl", "lora_te1_"},
    {"sdxl", "lora_te2_"},
    {"sdxl", "text_encoder_2_"},
    {"sd1", "lora_te_", 768},
    {"sd2", "lora_te_", 1024},
};

constexpr std::int64_t max_factor_extent = 1 << 24; // So that the product of two cannot overflow.

bool has_extent(const LoraLayer& layer, std::int64_t extent) {
    const auto along = [&](std::size_t axis, LoraRole whole, LoraRole factor) {
        const StoredTensor* tensor = layer[whole] ? layer[whole] : layer[factor];
        return tensor && axis < tensor->shape.size() ? std::min(tensor->shape[axis], max_factor_extent) : 0;
    };
    using enum LoraRole;
    // A Kronecker product's extents are in neither of its factors.
    if (layer[kron1] || layer[kron_a1])
        return along(0, kron1, kron_a1) * along(0, kron2, kron_a2) == extent ||
               along(1, kron1, kron_b1) * along(1, kron2, kron_b2) == extent;
    return along(0, up, hada_a1) == extent || along(1, down, hada_b1) == extent || along(1, diff, diff) == extent;
}

/// Pickles nest their tensors, as in string_to_param/*/clip_l.
const StoredTensor* vectors_named(const TensorMap& tensors, std::string_view word) {
    for (const auto& [name, tensor] : tensors)
        if (std::string_view(name).substr(name.rfind('/') + 1) == word ||
            (word.ends_with('/') && name.starts_with(word)))
            return &tensor;
    return nullptr;
}

constexpr std::string_view embedding_layouts[][2] = {
    {"clip_l", "clip_g"},
    {"text_encoders_0", "text_encoders_1"},
    {"emb_params"},
    {"string_to_param/"},
};

std::vector<const StoredTensor*> named_vectors(const TensorMap& tensors) {
    std::vector<const StoredTensor*> found;
    for (const auto& layout : embedding_layouts) {
        for (const std::string_view word : layout)
            if (const StoredTensor* tensor = word.empty() ? nullptr : vectors_named(tensors, word))
                found.push_back(tensor);
        if (!found.empty())
            break;
    }
    return found;
}

} // namespace

std::optional<std::string_view> lora_family(const TensorMap& tensors) {
    return lora_family(lora_layers(tensors));
}

std::optional<std::string_view> lora_family(const LoraLayers& layers) {
    if (std::ranges::none_of(layers, &LoraLayer::is_adapter, &LoraLayers::value_type::second))
        return std::nullopt;
    const auto shows = [&](const auto& clue) {
        return std::ranges::any_of(layers, [&](const LoraLayers::value_type& layer) {
            return (clue.extent == 0 || has_extent(layer.second, clue.extent)) &&
                   layer.first.find(clue.part) != std::string::npos;
        });
    };
    for (const Layout& layout : layouts())
        if (std::ranges::any_of(layout.lora_clues, shows))
            return layout.name;
    for (const Clue& clue : unet_clues)
        if (shows(clue))
            return clue.family;
    return "";
}

std::vector<const StoredTensor*> embedding_tensors(const TensorMap& tensors) {
    std::vector<const StoredTensor*> found = named_vectors(tensors);
    if (found.empty() && tensors.size() == 1) // Named after its token.
        found.push_back(&tensors.begin()->second);
    const auto holds_vectors = [](const StoredTensor* tensor) {
        return (tensor->shape.size() == 1 || tensor->shape.size() == 2) && std::ranges::min(tensor->shape) > 0;
    };
    if (!std::ranges::all_of(found, holds_vectors))
        found.clear();
    return found;
}

std::optional<std::string_view> embedding_family(const TensorMap& tensors) {
    constexpr std::pair<std::int64_t, std::string_view> widths[] = {{768, "sd1"}, {1024, "sd2"}, {1280, "sdxl"}};
    const std::vector<const StoredTensor*> found = embedding_tensors(tensors);
    if (found.empty())
        return std::nullopt;
    if (found.size() == 2)
        return "sdxl";
    for (const auto& [width, family] : widths)
        if (found.front()->shape.back() == width)
            return family;
    // A lone tensor of another width could be anything, unless its name tells.
    if (named_vectors(tensors).empty() && !tensors.begin()->first.starts_with('<'))
        return std::nullopt;
    return "";
}

} // namespace tintype
