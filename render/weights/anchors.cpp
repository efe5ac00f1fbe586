#include "render/weights/anchors.h"

#include "render/weights/layout.h"

#include <algorithm>

namespace tintype {
namespace {

struct CommonAnchor {
    std::string_view kind;
    std::string_view family;
    Anchor anchor;
};

constexpr std::string_view by_attention = "sd1 or sd2";

// These come after the layouts' own. Within a kind, the first row that matches decides. Most come in pairs: the
// original name, then diffusers'.
constexpr CommonAnchor common_anchors[] = {
    {"denoiser", "sdxl", {"label_emb.0.0.weight"}},
    {"denoiser", "sdxl", {"add_embedding.linear_1.weight"}},
    {"denoiser", by_attention, {"input_blocks.0.0.weight"}},
    {"denoiser", by_attention, {"time_embedding.linear_1.weight"}},
    {"denoiser", "", {"x_embedder.proj.weight"}},
    {"denoiser", "", {"pos_embed.proj.weight"}},
    {"denoiser", "", {"img_in.weight"}},

    {"vae", "", {"decoder.conv_in.weight"}},
    // The tiny autoencoders, whose layers are only numbered.
    {"vae", "", {"decoder.layers.0.weight", {0, 0, 3, 3}}},
    {"vae", "", {"3.conv.0.weight", {64, 64, 3, 3}}},

    {"text-encoder", "", {"embeddings.token_embedding.weight", {0, 768}}},
    {"text-encoder", "sd2", {"embeddings.token_embedding.weight", {0, 1024}}},
    {"text-encoder", "sdxl", {"embeddings.token_embedding.weight", {0, 1280}}},
    {"text-encoder", "", {"embeddings.token_embedding.weight"}},
    {"text-encoder", "sd2", {"token_embedding.weight", {0, 1024}}},
    {"text-encoder", "sdxl", {"token_embedding.weight", {0, 1280}}},
    {"text-encoder", "", {"transformer.resblocks.0.attn.in_proj_weight"}},
    {"text-encoder", "", {"encoder.block.0.layer.0.SelfAttention.q.weight"}},
    {"text-encoder", "", {"embed_tokens.weight"}},
    {"text-encoder", "", {"token_embd.weight"}},

    // A ControlNet copies half a denoiser, whose rows give its family.
    {"controlnet", "", {"input_hint_block.0.weight"}},
    {"controlnet", "", {"controlnet_cond_embedding.conv_in.weight"}},
    {"controlnet", "", {"controlnet_x_embedder.weight"}},

    {"upscaler", "", {"conv_first.weight", {0, 0, 3, 3}}},
    {"upscaler", "", {"model.0.weight", {64, 0, 3, 3}}},
    {"upscaler", "", {"body.0.weight", {0, 3, 3, 3}}},
};

// Pruned UNets lack attention in places, so the first that there is decides. Where it reads neither family's text
// encoder, SD2 still differs in having matrices for SD1's 1x1 convolutions.
std::string_view unet_family(const TensorMap& tensors, const std::string& prefix) {
    const auto shape_of = [&](std::string_view ending) {
        for (auto it = tensors.lower_bound(prefix); it != tensors.end() && it->first.starts_with(prefix); ++it)
            if (it->first.ends_with(ending))
                return it->second.shape;
        return std::vector<std::int64_t>();
    };
    const std::vector keys = shape_of(".transformer_blocks.0.attn2.to_k.weight");
    if (keys.size() != 2)
        return "";
    return keys[1] == 1024 || (keys[1] != 768 && shape_of(".proj_in.weight").size() == 2) ? "sd2" : "sd1";
}

} // namespace

bool Anchor::matches(std::string_view stored_name, const StoredTensor& tensor) const {
    if (!stored_name.ends_with(name))
        return false;
    stored_name.remove_suffix(name.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (shape[axis] != 0 && (axis >= tensor.shape.size() || tensor.shape[axis] != shape[axis]))
            return false;
    return stored_name.empty() || stored_name.ends_with('.') || stored_name.ends_with('/');
}

std::optional<std::string> Anchor::prefix_in(const TensorMap& tensors) const {
    // Of several copies, the one with the shortest prefix: trainers nest their averaged weights deeper.
    std::string_view shortest;
    for (const auto& [stored_name, tensor] : tensors)
        if (matches(stored_name, tensor) && (shortest.empty() || stored_name.size() < shortest.size()))
            shortest = stored_name;
    if (shortest.empty())
        return std::nullopt;
    return std::string(shortest.substr(0, shortest.size() - name.size()));
}

std::optional<Network> find_network(const TensorMap& tensors, std::string_view kind) {
    for (const Layout& layout : layouts())
        for (const auto& [its_kind, anchor] : layout.anchors)
            if (const auto prefix = its_kind == kind ? anchor.prefix_in(tensors) : std::nullopt)
                return Network{layout.name, *prefix};
    for (const auto& [its_kind, family, anchor] : common_anchors)
        if (const auto prefix = its_kind == kind ? anchor.prefix_in(tensors) : std::nullopt)
            return Network{family == by_attention ? unet_family(tensors, *prefix) : family, *prefix};
    return std::nullopt;
}

std::vector<std::string> find_clips(const TensorMap& tensors) {
    std::vector<std::string> prefixes;
    for (const auto& [name, tensor] : tensors) {
        // transformers' name, then OpenCLIP's.
        for (const std::string_view table : {"embeddings.token_embedding.weight", "token_embedding.weight"}) {
            if (Anchor{table}.matches(name, tensor)) {
                prefixes.push_back(name.substr(0, name.size() - table.size()));
                break;
            }
        }
    }
    std::ranges::stable_sort(prefixes, {}, &std::string::size);
    return prefixes;
}

} // namespace tintype
