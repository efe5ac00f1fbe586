#include "render/models/flux2/layout.h"

#include <nlohmann/json.hpp>

namespace tintype::flux2 {
namespace {

// Black Forest Labs' names, and those of diffusers that stack several layers. The gate is the half that gets the SiLU.
Naming original_naming() {
    const std::vector<Naming::Module> outer{
        {"img_in", {"x_embedder"}},
        {"txt_in", {"context_embedder"}},
        {"time_in.in_layer", {"time_guidance_embed.timestep_embedder.linear_1"}},
        {"time_in.out_layer", {"time_guidance_embed.timestep_embedder.linear_2"}},
        {"guidance_in.in_layer", {"time_guidance_embed.guidance_embedder.linear_1"}},
        {"guidance_in.out_layer", {"time_guidance_embed.guidance_embedder.linear_2"}},
        {"double_stream_modulation_img.lin", {"double_stream_modulation_img.linear"}},
        {"double_stream_modulation_txt.lin", {"double_stream_modulation_txt.linear"}},
        {"single_stream_modulation.lin", {"single_stream_modulation.linear"}},
        {"final_layer.adaLN_modulation.1", {"norm_out.shift", "norm_out.scale"}},
        {"norm_out.linear", {"norm_out.scale", "norm_out.shift"}},
        {"final_layer.linear", {"proj_out"}},
    };
    const std::vector<Naming::Module> double_block{
        {"img_attn.qkv", {"attn.to_q", "attn.to_k", "attn.to_v"}},
        {"img_attn.norm.query_norm", {"attn.norm_q"}},
        {"img_attn.norm.key_norm", {"attn.norm_k"}},
        {"img_attn.proj", {"attn.to_out.0"}},
        {"img_mlp.0", {"ff.gate", "ff.value"}},
        {"ff.linear_in", {"ff.gate", "ff.value"}},
        {"img_mlp.2", {"ff.linear_out"}},
        {"txt_attn.qkv", {"attn.add_q_proj", "attn.add_k_proj", "attn.add_v_proj"}},
        {"txt_attn.norm.query_norm", {"attn.norm_added_q"}},
        {"txt_attn.norm.key_norm", {"attn.norm_added_k"}},
        {"txt_attn.proj", {"attn.to_add_out"}},
        {"txt_mlp.0", {"ff_context.gate", "ff_context.value"}},
        {"ff_context.linear_in", {"ff_context.gate", "ff_context.value"}},
        {"txt_mlp.2", {"ff_context.linear_out"}},
    };
    const std::vector<std::string_view> inputs{"attn.to_q", "attn.to_k", "attn.to_v", "attn.gate", "attn.value"};
    const std::vector<Naming::Module> single_block{
        {"linear1", inputs, 3},
        {"attn.to_qkv_mlp_proj", inputs, 3},
        {"norm.query_norm", {"attn.norm_q"}},
        {"norm.key_norm", {"attn.norm_k"}},
        {"linear2", {"attn.to_out"}},
    };
    return {outer,
            {{"double_blocks", "transformer_blocks", double_block},
             {"single_blocks", "single_transformer_blocks", single_block}}};
}

// diffusers takes a pipeline for undistilled unless its index says otherwise.
bool is_base_model(const Evidence& e) {
    if (e.index.contains("_class_name"))
        return e.index.value("is_distilled", nlohmann::json()) != true;
    return e.says("base") && e.stated_steps() == 0;
}

} // namespace

Layout layout() {
    return {
        .name = "flux2",
        .label = "FLUX.2",
        .short_label = "FLUX.2",
        .anchors = {{"denoiser", {"double_stream_modulation_img.lin.weight"}},
                    {"denoiser", {"double_stream_modulation_img.linear.weight"}},
                    {"vae", {"decoder.conv_in.weight", {0, 32}}},
                    // TAEF2, whose layers are only numbered.
                    {"vae", {"decoder.layers.0.weight", {64, 32, 3, 3}}},
                    {"vae", {"1.weight", {64, 32, 3, 3}}},
                    {"vae", {"14.weight", {32, 64, 3, 3}}}},
        .lora_clues = {{"_stream_modulation"},
                       {"to_qkv_mlp_proj"},
                       {"_ff_linear_in"},
                       {"single_transformer_blocks_0_attn_to_out"},
                       {"linear1", 27648},
                       {"linear2", 12288},
                       {"single_blocks_", 4096},
                       {"img_mlp_0", 18432},
                       {"img_attn_", 4096},
                       {"img_attn_", 6144}},
        .latents = {.channels = 32, .normalised = true},
        .tiny_autoencoder = "taef2",
        .transformer =
            Layout::Transformer{
                .naming = original_naming(),
                .input = "x_embedder.weight",
                .output = "proj_out.weight",
                .text = {{"qwen3", "context_embedder.weight", 3}},
                .reads_references = true,
                .unsupported = {{{"context_embedder.weight", {0, 15360}}, "FLUX.2 dev's transformer for Mistral"}},
                .recipes = {{is_base_model, 1024, 50, 4, "euler", "simple"}, {nullptr, 1024, 4, 1, "euler", "simple"}},
            },
    };
}

} // namespace tintype::flux2
