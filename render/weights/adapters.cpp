#include "render/weights/adapters.h"

#include <algorithm>

namespace tintype {
namespace {

constexpr std::string_view lora_factors[] = {"lora_down_", "lora_A_", "lora_linear_layer_down_", "hada_w1_", "lokr_w"};

struct Clue {
    std::string_view family;
    std::string_view part;   ///< Of a tensor's name.
    std::int64_t extent = 0; ///< Along any axis; 0 if the name is enough.
};

// The first row that matches decides. Metadata is no help: trainers write the wrong base model into it.
constexpr Clue lora_clues[] = {
    {"flux2", "_stream_modulation"},
    {"flux2", "to_qkv_mlp_proj"},
    {"flux2", "linear1", 27648},
    {"flux2", "img_mlp_0", 18432},
    {"flux2", "img_attn_", 4096},
    {"flux2", "img_attn_", 6144},
    {"flux1", "double_blocks_"},
    {"flux1", "single_blocks_"},
    {"flux1", "single_transformer_blocks_"},
    {"zimage", "layers_", 3840},
    {"zimage", "layers_0_adaLN_modulation_0"},
    {"sdxl", "attn2_", 2048},
    {"sd1", "attn2_", 768},
    {"sd2", "attn2_", 1024},
    // Without a width to go by: only SDXL stacks transformer blocks, or attends at its lowest level.
    {"sdxl", "_transformer_blocks_1_attn2"},
    {"sdxl", "up_blocks_0_attentions_"},
    {"sdxl", "lora_te1_"},
    {"sdxl", "lora_te2_"},
    {"sd1", "lora_te_", 768},
    {"sd2", "lora_te_", 1024},
};

// Dialects write a module's path with dots or with underscores.
bool contains(std::string_view name, std::string_view part) {
    return !std::ranges::search(name, part, {}, [](char c) { return c == '.' ? '_' : c; }).empty();
}

bool shows(const TensorMap& tensors, std::string_view part, std::int64_t extent = 0) {
    return std::ranges::any_of(tensors, [&](const auto& entry) {
        return (extent == 0 || std::ranges::count(entry.second.shape, extent) > 0) && contains(entry.first, part);
    });
}

} // namespace

std::optional<std::string_view> lora_family(const TensorMap& tensors) {
    if (std::ranges::none_of(lora_factors, [&](std::string_view factor) { return shows(tensors, factor); }))
        return std::nullopt;
    for (const Clue& clue : lora_clues)
        if (shows(tensors, clue.part, clue.extent))
            return clue.family;
    return "";
}

std::optional<std::string_view> embedding_family(const TensorMap& tensors) {
    if (tensors.contains("clip_g"))
        return "sdxl";
    // Otherwise it is one vector or a list of them, under any name, as wide as the family's text encoder.
    if (tensors.size() != 1)
        return std::nullopt;
    const auto& shape = tensors.begin()->second.shape;
    if (shape.empty() || shape.size() > 2 || (shape.back() != 768 && shape.back() != 1024))
        return std::nullopt;
    return shape.back() == 768 ? "sd1" : "sd2";
}

} // namespace tintype
