#include "render/weights/anchors.h"

#include <algorithm>
#include <array>

namespace tintype {
namespace {

struct Anchor {
    std::string_view kind;
    std::string_view family;
    std::string_view name;
    std::array<std::int64_t, 4> shape{}; ///< 0 stands for any extent.
};

// Within a kind, the first row that matches decides. Most come in pairs: the original name, then diffusers'.
constexpr Anchor anchors[] = {
    {"denoiser", "flux2", "double_stream_modulation_img.lin.weight"},
    {"denoiser", "flux2", "double_stream_modulation_img.linear.weight"},
    {"denoiser", "flux1", "double_blocks.0.img_mod.lin.weight"},
    {"denoiser", "flux1", "single_transformer_blocks.0.proj_mlp.weight"},
    {"denoiser", "zimage", "cap_embedder.1.weight", {3840}},
    {"denoiser", "sdxl", "label_emb.0.0.weight"},
    {"denoiser", "sdxl", "add_embedding.linear_1.weight"},
    {"denoiser", "sd2", "input_blocks.1.1.transformer_blocks.0.attn2.to_k.weight", {0, 1024}},
    {"denoiser", "sd2", "down_blocks.0.attentions.0.transformer_blocks.0.attn2.to_k.weight", {0, 1024}},
    {"denoiser", "sd1", "input_blocks.1.1.transformer_blocks.0.attn2.to_k.weight"},
    {"denoiser", "sd1", "down_blocks.0.attentions.0.transformer_blocks.0.attn2.to_k.weight"},
    {"denoiser", "sd1", "down_blocks.1.attentions.0.transformer_blocks.0.attn2.to_k.weight"},
    {"denoiser", "", "input_blocks.0.0.weight"},
    {"denoiser", "", "time_embedding.linear_1.weight"},
    {"denoiser", "", "x_embedder.proj.weight"},
    {"denoiser", "", "pos_embed.proj.weight"},
    {"denoiser", "", "img_in.weight"},

    {"vae", "flux2", "decoder.conv_in.weight", {0, 32}},
    {"vae", "flux1", "decoder.conv_in.weight", {0, 16}},
    {"vae", "", "decoder.conv_in.weight"},
    // The tiny autoencoders, whose layers are only numbered.
    {"vae", "flux2", "1.weight", {64, 32, 3, 3}},
    {"vae", "flux2", "14.weight", {32, 64, 3, 3}},
    {"vae", "flux1", "decoder.layers.0.weight", {64, 16, 3, 3}},
    {"vae", "", "decoder.layers.0.weight", {64, 0, 3, 3}},
    {"vae", "", "3.conv.0.weight", {64, 64, 3, 3}},

    {"text-encoder", "", "embeddings.token_embedding.weight", {0, 768}},
    {"text-encoder", "sd2", "embeddings.token_embedding.weight", {0, 1024}},
    {"text-encoder", "sdxl", "embeddings.token_embedding.weight", {0, 1280}},
    {"text-encoder", "", "embeddings.token_embedding.weight"},
    {"text-encoder", "sd2", "token_embedding.weight", {0, 1024}},
    {"text-encoder", "sdxl", "token_embedding.weight", {0, 1280}},
    {"text-encoder", "flux1", "encoder.block.0.layer.0.SelfAttention.q.weight", {4096}},
    {"text-encoder", "", "encoder.block.0.layer.0.SelfAttention.q.weight"},
    {"text-encoder", "", "embed_tokens.weight"},

    // A ControlNet copies half a denoiser, whose rows give its family.
    {"controlnet", "", "input_hint_block.0.weight"},
    {"controlnet", "", "controlnet_cond_embedding.conv_in.weight"},
    {"controlnet", "", "controlnet_x_embedder.weight"},

    {"upscaler", "", "conv_first.weight", {0, 0, 3, 3}},
    {"upscaler", "", "model.0.weight", {64, 0, 3, 3}},
    {"upscaler", "", "body.0.weight", {0, 3, 3, 3}},
};

bool matches(const Anchor& anchor, std::string_view name, const std::vector<std::int64_t>& shape) {
    if (!name.ends_with(anchor.name))
        return false;
    name.remove_suffix(anchor.name.size());
    for (std::size_t axis = 0; axis < anchor.shape.size(); ++axis)
        if (anchor.shape[axis] != 0 && (axis >= shape.size() || shape[axis] != anchor.shape[axis]))
            return false;
    return name.empty() || name.ends_with('.') || name.ends_with('/');
}

} // namespace

std::optional<Network> find_network(const TensorMap& tensors, std::string_view kind) {
    for (const Anchor& anchor : anchors) {
        if (anchor.kind != kind)
            continue;
        // Of several copies, the one with the shortest prefix: trainers nest their averaged weights deeper.
        std::string_view shortest;
        for (const auto& [name, tensor] : tensors)
            if (matches(anchor, name, tensor.shape) && (shortest.empty() || name.size() < shortest.size()))
                shortest = name;
        if (!shortest.empty())
            return Network{anchor.family, std::string(shortest.substr(0, shortest.size() - anchor.name.size()))};
    }
    return std::nullopt;
}

} // namespace tintype
