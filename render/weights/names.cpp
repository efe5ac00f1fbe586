#include "render/weights/names.h"

#include "render/weights/naming.h"
#include "render/weights/renamer.h"

#include <algorithm>
#include <format>

namespace tintype {
namespace {

constexpr int max_blocks = 64;

constexpr NameRule unet_modules[] = {
    {"time_embed.0.", "time_embedding.linear_1."},
    {"time_embed.2.", "time_embedding.linear_2."},
    {"time_embed.cond_proj.", "time_embedding.cond_proj."},
    {"label_emb.0.0.", "add_embedding.linear_1."},
    {"label_emb.0.2.", "add_embedding.linear_2."},
    {"input_blocks.0.0.", "conv_in."},
    {"middle_block.0.", "mid_block.resnets.0."},
    {"middle_block.2.", "mid_block.resnets.1."},
    {"out.0.", "conv_norm_out."},
    {"out.2.", "conv_out."},
};

constexpr NameRule unet_spellings[] = {
    {".in_layers.0.", ".norm1."},  {".in_layers.2.", ".conv1."},  {".emb_layers.1.", ".time_emb_proj."},
    {".out_layers.0.", ".norm2."}, {".out_layers.3.", ".conv2."}, {".skip_connection.", ".conv_shortcut."},
};

constexpr NameRule vae_spellings[] = {
    {".mid.block_1.", ".mid_block.resnets.0."},
    {".mid.block_2.", ".mid_block.resnets.1."},
    {".mid.attn_1.", ".mid_block.attentions.0."},
    {".down.", ".down_blocks."},
    {".block.", ".resnets."},
    {".downsample.", ".downsamplers.0."},
    {".upsample.", ".upsamplers.0."},
    {".nin_shortcut.", ".conv_shortcut."},
    {".norm_out.", ".conv_norm_out."},
    {".0.norm.", ".0.group_norm."},
    {".q.", ".to_q."},
    {".k.", ".to_k."},
    {".v.", ".to_v."},
    {".proj_out.", ".to_out.0."},
    // Early diffusers.
    {".query.", ".to_q."},
    {".key.", ".to_k."},
    {".value.", ".to_v."},
    {".proj_attn.", ".to_out.0."},
};

constexpr NameRule open_clip_modules[] = {
    {"token_embedding.", "embeddings.token_embedding."},
    {"positional_embedding", "embeddings.position_embedding.weight"},
    {"transformer.resblocks.", "encoder.layers."},
    {"ln_final.", "final_layer_norm."},
};

constexpr NameRule open_clip_spellings[] = {
    {".ln_1.", ".layer_norm1."}, {".ln_2.", ".layer_norm2."}, {".attn.", ".self_attn."},
    {".c_fc.", ".fc1."},         {".c_proj.", ".fc2."},       {".in_proj_", ".in_proj."},
};

// LDM numbers blocks straight through, and diffusers by level and layer: each change of size starts a level. Pruned
// UNets that were converted from diffusers keep the whole one's numbers, with gaps and with upsamplers left alone.

void take_input_blocks(Renamer& names) {
    for (int block = 1, level = 0, layer = 0; block < max_blocks; ++block) {
        const std::string from = std::format("input_blocks.{}.", block), to = std::format("down_blocks.{}.", level);
        if (names.take(from + "0.op.", to + "downsamplers.0.conv.")) {
            ++level;
            layer = 0;
        } else if (names.take(from + "0.", std::format("{}resnets.{}.", to, layer))) {
            names.take(from + "1.", std::format("{}attentions.{}.", to, layer++));
        }
    }
}

void take_output_blocks(Renamer& names) {
    for (int block = 0, level = 0, layer = 0; block < max_blocks; ++block) {
        const std::string from = std::format("output_blocks.{}.", block), to = std::format("up_blocks.{}.", level);
        if (names.has(from + "1.transformer_blocks."))
            names.take(from + "1.", std::format("{}attentions.{}.", to, layer));
        layer += names.take(from + "0.", std::format("{}resnets.{}.", to, layer));
        if (const std::string upsampler = to + "upsamplers.0.conv.";
            names.take(from + "1.conv.", upsampler) || names.take(from + "2.conv.", upsampler)) {
            ++level;
            layer = 0;
        }
    }
}

// OpenCLIP stacks the projections of queries, keys and values in one tensor.
TensorMap with_split_projections(const TensorMap& tensors) {
    constexpr std::string_view stacked = ".in_proj.";
    TensorMap split;
    for (const auto& [name, tensor] : tensors) {
        const std::size_t at = name.find(stacked);
        if (at == name.npos || tensor.shape.empty() || tensor.shape.front() % 3 != 0) {
            split.emplace(name, tensor);
            continue;
        }
        const std::int64_t third = tensor.shape.front() / 3;
        for (std::int64_t index = 0; const char* part : {".q_proj.", ".k_proj.", ".v_proj."})
            split.emplace(std::string(name).replace(at, stacked.size(), part), rows_of(tensor, third * index++, third));
    }
    return split;
}

// transformers keeps it beside the text model, not in it. OpenCLIP multiplies by it from the other side.
std::optional<StoredTensor> text_projection(const TensorMap& tensors, std::string_view prefix) {
    constexpr std::string_view inner = "text_model.";
    const std::string_view outer = prefix.substr(0, prefix.size() - (prefix.ends_with(inner) ? inner.size() : 0));
    for (const std::string_view place : {prefix, outer}) {
        if (const auto found = tensors.find(std::format("{}text_projection.weight", place)); found != tensors.end())
            return found->second;
        if (const auto found = tensors.find(std::format("{}text_projection", place)); found != tensors.end()) {
            StoredTensor matrix = found->second;
            std::ranges::reverse(matrix.shape);
            matrix.transposed = true;
            return matrix;
        }
    }
    return std::nullopt;
}

} // namespace

TensorMap canonical_unet(const TensorMap& tensors, std::string_view prefix) {
    Renamer names(tensors, prefix, unet_spellings);
    names.keep({"conv_", "time_embedding.", "add_embedding.", "class_embedding.", "encoder_hid_proj."});
    names.keep({"down_blocks.", "mid_block.", "up_blocks."});
    names.take("middle_block.1.",
               names.has("middle_block.1.in_layers.") ? "mid_block.resnets.1." : "mid_block.attentions.0.");
    for (const NameRule& rule : unet_modules)
        names.take(rule.from, rule.to);
    take_input_blocks(names);
    take_output_blocks(names);
    return std::move(names).result();
}

TensorMap canonical_controlnet(const TensorMap& tensors, std::string_view prefix) {
    constexpr NameRule spellings[] = {{".in_proj_", ".in_proj."}};
    constexpr int hint_layers = 8;
    Renamer names(tensors, prefix, spellings);
    names.keep({"controlnet_", "task_embedding", "transformer_layes.", "spatial_ch_projs.", "control_add_embedding."});
    names.take("middle_block_out.0.", "controlnet_mid_block.");
    for (int block = 0; block < max_blocks; ++block)
        names.take(std::format("zero_convs.{}.0.", block), std::format("controlnet_down_blocks.{}.", block));
    for (int layer = 0; layer < hint_layers; ++layer) { // Every other number is an activation's.
        const std::string name = layer == 0                 ? "conv_in"
                                 : layer == hint_layers - 1 ? "conv_out"
                                                            : std::format("blocks.{}", layer - 1);
        names.take(std::format("input_hint_block.{}.", 2 * layer), std::format("controlnet_cond_embedding.{}.", name));
    }
    TensorMap canonical = canonical_unet(tensors, prefix);
    canonical.merge(std::move(names).result());
    return canonical;
}

TensorMap canonical_vae(const TensorMap& tensors, std::string_view prefix) {
    Renamer names(tensors, prefix, vae_spellings);
    names.keep({"decoder.layers.", "encoder.layers."});
    // A tiny decoder's own names are bare numbers, which count a first layer without weights.
    if (names.has("1.weight"))
        for (int layer = 1; layer < max_blocks; ++layer)
            names.take(std::format("{}.", layer), std::format("decoder.layers.{}.", layer - 1));
    names.keep({"encoder.conv_", "encoder.down", "encoder.mid", "encoder.norm_out.", "quant_conv."});
    names.keep({"decoder.conv_", "decoder.up_blocks.", "decoder.mid", "decoder.norm_out.", "post_quant_conv."});
    names.keep({"bn.running_"});
    names.take("encoder.quant_conv.", "quant_conv.");
    names.take("decoder.post_quant_conv.", "post_quant_conv.");
    // LDM numbers the decoder's levels from the picture inwards, against the order in which they run.
    for (int block = max_blocks, level = 0; block >= 0; --block)
        level += names.take(std::format("decoder.up.{}.", block), std::format("decoder.up_blocks.{}.", level));
    return std::move(names).result();
}

TensorMap canonical_clip(const TensorMap& tensors, std::string_view prefix) {
    Renamer names(tensors, prefix, open_clip_spellings);
    names.keep(
        {"embeddings.token_embedding.", "embeddings.position_embedding.", "encoder.layers.", "final_layer_norm."});
    for (const NameRule& rule : open_clip_modules)
        names.take(rule.from, rule.to);
    TensorMap canonical = with_split_projections(std::move(names).result());
    if (const auto projection = text_projection(tensors, prefix))
        canonical.emplace("text_projection.weight", *projection);
    return canonical;
}

} // namespace tintype
