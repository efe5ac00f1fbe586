#include "render/models/flux1/layout.h"

namespace tintype::flux1 {
namespace {

constexpr std::string_view guidance_embedder = "time_text_embed.guidance_embedder.linear_1.weight";

// Black Forest Labs' names. Those under "processor" are from XLabs' LoRAs, and linear1_qkv from ComfyUI's.
Naming original_naming() {
    const std::vector<Naming::Module> outer{
        {"img_in", {"x_embedder"}},
        {"txt_in", {"context_embedder"}},
        {"time_in.in_layer", {"time_text_embed.timestep_embedder.linear_1"}},
        {"time_in.out_layer", {"time_text_embed.timestep_embedder.linear_2"}},
        {"guidance_in.in_layer", {"time_text_embed.guidance_embedder.linear_1"}},
        {"guidance_in.out_layer", {"time_text_embed.guidance_embedder.linear_2"}},
        {"vector_in.in_layer", {"time_text_embed.text_embedder.linear_1"}},
        {"vector_in.out_layer", {"time_text_embed.text_embedder.linear_2"}},
        {"final_layer.adaLN_modulation.1", {"norm_out.shift", "norm_out.scale"}},
        {"norm_out.linear", {"norm_out.scale", "norm_out.shift"}},
        {"final_layer.linear", {"proj_out"}},
    };
    const std::vector<std::string_view> picture{"attn.to_q", "attn.to_k", "attn.to_v"},
        text{"attn.add_q_proj", "attn.add_k_proj", "attn.add_v_proj"};
    const std::vector<Naming::Module> double_block{
        {"img_mod.lin", {"norm1.linear"}},
        {"img_attn.qkv", picture},
        {"img_attn.norm.query_norm", {"attn.norm_q"}},
        {"img_attn.norm.key_norm", {"attn.norm_k"}},
        {"img_attn.proj", {"attn.to_out.0"}},
        {"img_mlp.0", {"ff.net.0.proj"}},
        {"img_mlp.2", {"ff.net.2"}},
        {"txt_mod.lin", {"norm1_context.linear"}},
        {"txt_attn.qkv", text},
        {"txt_attn.norm.query_norm", {"attn.norm_added_q"}},
        {"txt_attn.norm.key_norm", {"attn.norm_added_k"}},
        {"txt_attn.proj", {"attn.to_add_out"}},
        {"txt_mlp.0", {"ff_context.net.0.proj"}},
        {"txt_mlp.2", {"ff_context.net.2"}},
        {"processor.qkv1", picture},
        {"processor.proj1", {"attn.to_out.0"}},
        {"processor.qkv2", text},
        {"processor.proj2", {"attn.to_add_out"}},
    };
    const std::vector<Naming::Module> single_block{
        {"modulation.lin", {"norm.linear"}},
        {"linear1", {"attn.to_q", "attn.to_k", "attn.to_v", "proj_mlp"}, 3},
        {"norm.query_norm", {"attn.norm_q"}},
        {"norm.key_norm", {"attn.norm_k"}},
        {"linear2", {"proj_out"}},
        {"linear1_qkv", picture},
        {"processor.qkv", picture},
        {"processor.proj", {"proj_out"}},
    };
    return {outer,
            {{"double_blocks", "transformer_blocks", double_block},
             {"single_blocks", "single_transformer_blocks", single_block}}};
}

bool is_dev(const Evidence& e) {
    return e.denoiser_has(guidance_embedder);
}

} // namespace

Layout layout() {
    return {
        .name = "flux1",
        .label = "FLUX.1",
        .short_label = "FLUX.1",
        .anchors = {{"denoiser", {"double_blocks.0.img_mod.lin.weight"}},
                    {"denoiser", {"single_transformer_blocks.0.proj_mlp.weight"}},
                    {"vae", {"decoder.conv_in.weight", {0, 16}}},
                    // TAEF1, whose layers are only numbered.
                    {"vae", {"decoder.layers.0.weight", {64, 16, 3, 3}}},
                    {"vae", {"1.weight", {64, 16, 3, 3}}},
                    {"text-encoder", {"encoder.block.0.layer.0.SelfAttention.q.weight", {4096}}},
                    {"text-encoder", {"enc.blk.0.attn_q.weight", {4096}}}},
        .lora_clues = {{"double_blocks_"}, {"single_blocks_"}, {"single_transformer_blocks_"}},
        .latents = {.channels = 16, .scale = 0.3611F, .shift = 0.1159F, .post_quant = false},
        .tiny_autoencoder = "taef1",
        .transformer =
            Layout::Transformer{
                .naming = original_naming(),
                .input = "x_embedder.weight",
                .output = "proj_out.weight",
                .guidance = guidance_embedder,
                .text = {{"clip", "time_text_embed.text_embedder.linear_1.weight"}, {"t5", "context_embedder.weight"}},
                .unsupported = {{{"x_embedder.weight", {0, 384}}, "an inpainting transformer (FLUX.1 Fill)"},
                                {{"x_embedder.weight", {0, 128}},
                                 "a transformer that is guided by a picture (FLUX.1 Depth or Canny)"},
                                {{"distilled_guidance_layer.in_proj.weight"}, "the transformer of Chroma"}},
                .recipes = {{is_dev, 1024, 28, 3.5, "euler", "simple"}, {nullptr, 1024, 4, 1, "euler", "simple"}},
            },
    };
}

} // namespace tintype::flux1
