#include "render/adapters/layer_names.h"

#include "render/weights/fittings.h"
#include "render/weights/layout.h"
#include "render/weights/lora_layers.h"

#include <algorithm>
#include <format>
#include <utility>

namespace tintype::adapters {
namespace {

constexpr int any_network = -1;

struct Prefix {
    std::string_view text;
    int network; ///< 0 is the denoiser, and the text encoders follow.
};

// What trainers put before a module's own path. They are taken off in this order.
constexpr Prefix path_prefixes[] = {
    {"base_model_model_", any_network},
    {"lycoris_", any_network},
    {"lora_unet_", 0},
    {"unet_", 0},
    {"unet_", 0}, // diffusers' first scripts for SDXL wrote it twice.
    {"model_diffusion_model_", 0},
    {"diffusion_model_", 0},
    {"lora_transformer_", 0},
    {"transformer_", 0},
    {"_", 0}, // After some trainers' lora_unet_.
    {"lora_te_", 1},
    {"lora_te1_", 1},
    {"lora_te2_", 2},
    {"lora_te3_", 2}, // kohya's T5, which is the third in Stable Diffusion 3.
    {"text_encoder_2_", 2},
    {"text_encoder_", 1},
    {"text_encoders_clip_l_transformer_", 1},
    {"text_encoders_clip_h_transformer_", 1},
    {"text_encoders_clip_g_transformer_", 2},
    {"text_encoders_t5xxl_transformer_", 2},
    {"text_encoders_transformer_", any_network},
    {"text_encoders_qwen3_4b_transformer_", 1},
    {"text_encoders_qwen3_8b_transformer_", 1},
    {"base_model_model_", any_network},
    {"text_model_", any_network},
    {"model_", any_network},
};

constexpr std::pair<std::string_view, std::string_view> path_endings[] = {
    // The attention processors of early diffusers.
    {"_processor_to_q", "_to_q"},
    {"_processor_to_k", "_to_k"},
    {"_processor_to_v", "_to_v"},
    {"_processor_to_out", "_to_out_0"},
    {"_self_attn_to_q", "_self_attn_q_proj"},
    {"_self_attn_to_k", "_self_attn_k_proj"},
    {"_self_attn_to_v", "_self_attn_v_proj"},
    {"_self_attn_to_out", "_self_attn_out_proj"},
    // LDM's residual blocks.
    {"_in_layers_0", "_norm1"},
    {"_in_layers_2", "_conv1"},
    {"_emb_layers_1", "_time_emb_proj"},
    {"_out_layers_0", "_norm2"},
    {"_out_layers_3", "_conv2"},
    {"_skip_connection", "_conv_shortcut"},
};

std::string with_plain_ending(std::string path) {
    for (const auto& [from, to] : path_endings)
        if (path.ends_with(from))
            path.replace(path.size() - from.size(), from.size(), to);
    return path;
}

using PathStarts = std::vector<std::pair<std::string, std::string>>;

// LDM numbers blocks straight through, so the numbers depend on how many layers each level of this UNet has.
PathStarts ldm_starts(const TensorMap& unet) {
    const auto has = [&](const std::string& start) {
        const auto next = unet.lower_bound(start);
        return next != unet.end() && next->first.starts_with(start);
    };
    PathStarts starts{
        {"time_embed_0_", "time_embedding_linear_1_"},
        {"time_embed_2_", "time_embedding_linear_2_"},
        {"label_emb_0_0_", "add_embedding_linear_1_"},
        {"label_emb_0_2_", "add_embedding_linear_2_"},
        {"input_blocks_0_0_", "conv_in_"},
        {"middle_block_0_", "mid_block_resnets_0_"},
        {"middle_block_1_", "mid_block_attentions_0_"},
        {"middle_block_2_", "mid_block_resnets_1_"},
        {"out_0_", "conv_norm_out_"},
        {"out_2_", "conv_out_"},
    };
    for (const bool down : {true, false}) {
        const std::string_view theirs = down ? "input_blocks" : "output_blocks",
                               ours = down ? "down_blocks" : "up_blocks";
        const auto add = [&](int block, std::string_view part, int level, std::string_view module) {
            starts.emplace_back(std::format("{}_{}_{}_", theirs, block, part),
                                std::format("{}_{}_{}_", ours, level, module));
        };
        for (int level = 0, block = down ? 1 : 0; has(std::format("{}.{}.", ours, level)); ++level) {
            const bool attends = has(std::format("{}.{}.attentions.", ours, level));
            for (int layer = 0; has(std::format("{}.{}.resnets.{}.", ours, level, layer)); ++layer, ++block) {
                add(block, "0", level, std::format("resnets_{}", layer));
                if (attends)
                    add(block, "1", level, std::format("attentions_{}", layer));
            }
            if (down)
                add(block++, "0_op", level, "downsamplers_0_conv");
            else
                add(block - 1, attends ? "2_conv" : "1_conv", level, "upsamplers_0_conv");
        }
    }
    return starts;
}

std::unordered_map<std::string, LayerNames::Module> modules_of(const TensorMap& tensors) {
    constexpr std::string_view ending = ".weight";
    std::unordered_map<std::string, LayerNames::Module> modules;
    for (const auto& [name, tensor] : tensors) {
        if (!name.ends_with(ending))
            continue;
        const std::string path = name.substr(0, name.size() - ending.size());
        const auto bias = tensors.find(path + ".bias");
        modules.emplace(with_underscores(path),
                        LayerNames::Module{&tensor, bias == tensors.end() ? nullptr : &bias->second});
    }
    return modules;
}

} // namespace

std::vector<const Component*> text_encoders_of(const Checkpoint& checkpoint) {
    std::vector encoders{&checkpoint.text_encoder};
    if (checkpoint.family == "sdxl" || needed_text_encoders(checkpoint).size() == 2)
        encoders.push_back(&checkpoint.text_encoder_2);
    return encoders;
}

LayerNames::LayerNames(const Checkpoint& checkpoint) : networks_{modules_of(checkpoint.denoiser.tensors)} {
    if (const Layout::Transformer* layout = transformer_of(checkpoint.family))
        naming_ = &layout->naming;
    else
        original_starts_ = ldm_starts(checkpoint.denoiser.tensors);
    for (const Component* encoder : text_encoders_of(checkpoint))
        networks_.push_back(modules_of(encoder->tensors));
}

std::vector<std::string> LayerNames::denoiser_paths(const std::string& path) const {
    if (naming_) {
        std::vector<std::string> paths = naming_->meaning(path).paths;
        std::ranges::transform(paths, paths.begin(), with_underscores);
        return paths;
    }
    std::string name = path + '_'; // So that a start can be the whole of it.
    const auto start =
        std::ranges::find_if(original_starts_, [&](const auto& row) { return name.starts_with(row.first); });
    if (start != original_starts_.end())
        name.replace(0, start->first.size(), start->second);
    name.pop_back();
    return {with_plain_ending(name)};
}

std::vector<LayerNames::Layer> LayerNames::find(std::string_view path) const {
    int network = any_network;
    for (const Prefix& prefix : path_prefixes) {
        if (path.starts_with(prefix.text) && !path.starts_with("transformer_blocks_")) {
            path.remove_prefix(prefix.text.size());
            network = std::max(network, prefix.network);
        }
    }
    const std::string name(path);
    std::vector<Layer> found;
    for (std::size_t i = 0; i < networks_.size(); ++i) {
        if (network != any_network && std::cmp_not_equal(network, i))
            continue;
        const std::vector paths = i == 0 ? denoiser_paths(name) : std::vector{with_plain_ending(name)};
        Layer layer{.in_denoiser = i == 0, .renamed = i == 0 && naming_ != nullptr && paths != std::vector{name}};
        for (const std::string& canonical : paths)
            if (const auto module = networks_[i].find(canonical); module != networks_[i].end())
                layer.modules.push_back(module->second);
        if (!paths.empty() && layer.modules.size() == paths.size())
            found.push_back(std::move(layer));
    }
    return found;
}

} // namespace tintype::adapters
