#include "render/models/zimage/layout.h"

#include <nlohmann/json.hpp>

namespace tintype::zimage {
namespace {

Naming original_naming() {
    const std::vector<Naming::Module> block{
        {"attention.qkv", {"attention.to_q", "attention.to_k", "attention.to_v"}, 1},
        {"attention.q_norm", {"attention.norm_q"}},
        {"attention.k_norm", {"attention.norm_k"}},
        {"attention.out", {"attention.to_out.0"}},
    };
    return {.modules = {{"x_embedder", {"all_x_embedder.2-1"}},
                        {"final_layer.linear", {"all_final_layer.2-1.linear"}},
                        {"final_layer.adaLN_modulation.1", {"all_final_layer.2-1.adaLN_modulation.1"}},
                        {"norm_final", {}}}, // ComfyUI once made and saved it, and never ran it.
            .stacks = {{"layers", "layers", block},
                       {"noise_refiner", "noise_refiner", block},
                       {"context_refiner", "context_refiner", block}},
            .single_rows = {"x_pad_token", "cap_pad_token"}};
}

// It has Turbo's very tensors, and is published as plain "Z-Image", followed at most by its type of numbers.
bool is_base_model(const Evidence& e) {
    if (e.says("turbo") || e.stated_steps() > 0)
        return false;
    return e.says("base") || e.scheduler_has("shift", 6) || e.mentions("z_image/") || e.says("z_image_bf") ||
           e.says("z_image_fp") || e.says("z_image_f") || e.says("z_image_q");
}

} // namespace

Layout layout() {
    return {
        .name = "zimage",
        .label = "Z-Image",
        .short_label = "Z-Image",
        .anchors = {{"denoiser", {"cap_pad_token"}}, {"denoiser", {"cap_embedder.1.weight", {3840}}}},
        .lora_clues = {{"layers_", 3840}, {"layers_0_adaLN_modulation_0"}},
        // FLUX.1's VAE.
        .latents = {.channels = 16, .scale = 0.3611F, .shift = 0.1159F, .post_quant = false},
        .tiny_autoencoder = "taef1",
        .transformer =
            Layout::Transformer{
                .naming = original_naming(),
                .input = "all_x_embedder.2-1.weight",
                .output = "all_final_layer.2-1.linear.weight",
                .text = {{"qwen3", "cap_embedder.1.weight"}},
                .unsupported = {{{"siglip_pad_token"}, "a transformer that edits pictures (Z-Image Omni)"}},
                .recipes = {{is_base_model, 1024, 30, 4, "euler", "simple"}, {nullptr, 1024, 8, 1, "euler", "simple"}},
            },
    };
}

} // namespace tintype::zimage
