#include "render/models/sd/unet_config.h"

#include <format>

namespace tintype::sd {

UNetConfig UNetConfig::of(const nn::StoredSource& source) {
    // Options of diffusers that would change the result without changing a tensor.
    source.require_config(R"({
        "act_fn": "silu", "center_input_sample": false, "downsample_padding": 1, "flip_sin_to_cos": true,
        "freq_shift": 0, "mid_block_scale_factor": 1, "resnet_out_scale_factor": 1, "resnet_skip_time_act": false,
        "time_embedding_act_fn": null, "timestep_post_act": null})");

    UNetConfig config;
    const auto level = [&, usual_heads = config.middle.heads](const std::string& block, std::size_t index) {
        // In these configs attention_head_dim is, despite its name, the number of heads.
        const int heads = source.count("attention_head_dim", usual_heads, index);
        return Level{source.dimension(block + ".resnets.0.conv1.weight", 0),
                     source.count("num_attention_heads", heads, index),
                     source.count_modules(block + ".attentions.0.transformer_blocks")};
    };
    config.latent_channels = source.dimension("conv_out.weight", 0);
    config.levels.resize(std::max<std::size_t>(source.count_modules("down_blocks"), 1));
    for (std::size_t i = 0; i < config.levels.size(); ++i)
        config.levels[i] = level(std::format("down_blocks.{}", i), i);
    config.middle = level("mid_block", config.levels.size() - 1);
    config.blocks_per_level = source.count_modules("down_blocks.0.resnets");
    config.context_width = source.dimension("mid_block.attentions.0.transformer_blocks.0.attn2.to_k.weight", 1);
    config.groups = source.count("norm_num_groups", config.groups);
    config.epsilon = static_cast<float>(source.number("norm_eps", config.epsilon));
    return config;
}

} // namespace tintype::sd
