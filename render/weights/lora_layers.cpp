#include "render/weights/lora_layers.h"

#include <algorithm>

namespace tintype {
namespace {

struct LoraEnding {
    std::string_view text;
    LoraRole role;
    std::string_view foreign_kind{};
    std::string_view kept{}; ///< A part of the text that belongs to the layer's path.
};

constexpr LoraEnding lora_endings[] = {
    {".alpha", LoraRole::alpha},
    {".lora_down", LoraRole::down},
    {".lora_up", LoraRole::up},
    {".lora_mid", LoraRole::mid},
    {".lora_A", LoraRole::down},
    {".lora_B", LoraRole::up},
    {".lora.down", LoraRole::down},
    {".lora.up", LoraRole::up},
    {"_lora.down", LoraRole::down},
    {"_lora.up", LoraRole::up},
    {"_lora1.down", LoraRole::down, "", "1"}, // XLabs numbers a block's two streams.
    {"_lora1.up", LoraRole::up, "", "1"},
    {"_lora2.down", LoraRole::down, "", "2"},
    {"_lora2.up", LoraRole::up, "", "2"},
    {".lora_linear_layer.down", LoraRole::down},
    {".lora_linear_layer.up", LoraRole::up},
    {".hada_w1_a", LoraRole::hada_a1},
    {".hada_w1_b", LoraRole::hada_b1},
    {".hada_t1", LoraRole::hada_core1},
    {".hada_w2_a", LoraRole::hada_a2},
    {".hada_w2_b", LoraRole::hada_b2},
    {".hada_t2", LoraRole::hada_core2},
    {".lokr_w1", LoraRole::kron1},
    {".lokr_w1_a", LoraRole::kron_a1},
    {".lokr_w1_b", LoraRole::kron_b1},
    {".lokr_w2", LoraRole::kron2},
    {".lokr_w2_a", LoraRole::kron_a2},
    {".lokr_w2_b", LoraRole::kron_b2},
    {".lokr_t2", LoraRole::kron_core2},
    {".diff", LoraRole::diff},
    {".diff_b", LoraRole::diff_bias},
    {".w_norm", LoraRole::diff},
    {".b_norm", LoraRole::diff_bias},
    {".dora_scale", LoraRole::dora_scale},
    {".lora_magnitude_vector", LoraRole::magnitude},

    {".oft_blocks", LoraRole::count, "OFT"},
    {".oft_diag", LoraRole::count, "OFT"},
    {".oft_R", LoraRole::count, "OFT"},
    {".oft_r", LoraRole::count, "OFT"},
    {".boft_R", LoraRole::count, "BOFT"},
    {".on_input", LoraRole::count, "IA3"},
    {".ia3_l", LoraRole::count, "IA3"},
    {".a1", LoraRole::count, "GLoRA"},
    {".lambda_layer", LoraRole::count, "T-LoRA"},
    {".lora_E", LoraRole::count, "AdaLoRA"},
    {".vera_lambda_b", LoraRole::count, "VeRA"},
};

std::string_view without_last_word(std::string_view name) {
    return name.substr(0, name.rfind('.'));
}

void add_to_layer(LoraLayers& layers, std::string_view name, const StoredTensor& tensor) {
    const bool is_bias = name.ends_with(".bias");
    const std::string_view stem = is_bias || name.ends_with(".weight") ? without_last_word(name) : name;
    // PEFT may put the adapter's name last, as in lora_A.default.weight.
    for (const std::string_view path : {stem, without_last_word(stem)}) {
        const auto* ending =
            std::ranges::find_if(lora_endings, [&](const LoraEnding& row) { return path.ends_with(row.text); });
        if (ending == std::end(lora_endings))
            continue;
        LoraLayer& layer =
            layers[with_underscores(path.substr(0, path.size() - ending->text.size())).append(ending->kept)];
        if (!ending->foreign_kind.empty())
            layer.foreign_kind = ending->foreign_kind;
        else if (!is_bias || ending->role == LoraRole::up)
            layer.tensors.at(static_cast<std::size_t>(is_bias ? LoraRole::up_bias : ending->role)) = &tensor;
        return;
    }
    // Whatever else there is still counts, so that a file is never said to be wholly applied when it is not.
    layers.try_emplace(with_underscores(without_last_word(stem)));
}

} // namespace

bool LoraLayer::is_adapter() const {
    const auto changes = std::span(tensors).first(static_cast<std::size_t>(LoraRole::alpha));
    return !foreign_kind.empty() || std::ranges::any_of(changes, std::identity());
}

LoraLayers lora_layers(const TensorMap& tensors) {
    LoraLayers layers;
    for (const auto& [name, tensor] : tensors)
        if (!name.starts_with("bundle_emb.")) // Embeddings that were trained with it, which are no layers.
            add_to_layer(layers, name, tensor);
    return layers;
}

std::string with_underscores(std::string_view path) {
    std::string flat(path);
    std::ranges::replace(flat, '.', '_');
    return flat;
}

} // namespace tintype
