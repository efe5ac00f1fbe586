#include "render/models/sd/unet_config.h"

#include "render/weights/fittings.h"

#include <format>
#include <utility>

namespace tintype::sd {
namespace {

/// Two of each block on the way down, and three on the way up.
UNetConfig symmetric(std::initializer_list<UNetConfig::Block> levels, const UNetConfig::Block& middle) {
    UNetConfig config{.middle = {middle, {.channels = middle.channels}}};
    for (const UNetConfig::Block& block : levels) {
        config.down.emplace_back(2, block);
        config.up.emplace(config.up.begin(), 3, block);
    }
    return config;
}

/// `size` counts levels from the largest, as the config's lists do.
UNetConfig::Level read_level(const nn::StoredSource& source, std::string_view family, const std::string& path,
                             std::size_t size) {
    UNetConfig::Level level;
    for (std::size_t i = 0; i < source.count_modules(path + ".resnets"); ++i) {
        const int channels = source.dimension(std::format("{}.resnets.{}.conv1.weight", path, i), 0);
        // In these configs attention_head_dim is, despite its name, the number of heads.
        const int heads = source.count("attention_head_dim", family == "sd1" ? 8 : std::max(channels / 64, 1), size);
        const std::string blocks = std::format("{}.attentions.{}.transformer_blocks", path, i);
        const std::size_t depth = source.count_modules(blocks);
        level.push_back({channels, source.count("num_attention_heads", heads, size), depth,
                         depth > 0 && source.dimension(blocks + ".0.attn1.to_k.weight", 1) != channels});
    }
    return level;
}

} // namespace

UNetConfig UNetConfig::sd1() {
    return symmetric({{320, 8, 1}, {640, 8, 1}, {1280, 8, 1}, {1280, 8, 0}}, {1280, 8, 1});
}

UNetConfig UNetConfig::tiny() {
    UNetConfig config = symmetric({{320, 8, 1}, {640, 8, 1}, {1280, 8, 1}}, {});
    config.middle.clear();
    for (std::vector<Level>* way : {&config.down, &config.up})
        for (Level& level : *way)
            level.pop_back();
    return config;
}

UNetConfig UNetConfig::sd2() {
    UNetConfig config = symmetric({{320, 5, 1}, {640, 10, 1}, {1280, 20, 1}, {1280, 20, 0}}, {1280, 20, 1});
    config.context_width = 1024;
    return config;
}

UNetConfig UNetConfig::sdxl() {
    UNetConfig config = symmetric({{320, 5, 0}, {640, 10, 2}, {1280, 20, 10}}, {1280, 20, 10});
    config.context_width = 2048;
    config.added_width = 2816;
    return config;
}

UNetConfig UNetConfig::vega() {
    UNetConfig config = sdxl();
    const UNetConfig pruned = symmetric({{320, 5, 0}, {640, 10, 1}, {1280, 20, 2}}, {1280, 20, 0});
    config.down = pruned.down;
    config.middle = {pruned.middle.front()};
    config.up = pruned.up;
    return config;
}

UNetConfig UNetConfig::of_trunk(const nn::StoredSource& source, std::string_view family) {
    // Options of diffusers that would change the result without changing a tensor.
    source.require_config(R"({
        "act_fn": "silu", "center_input_sample": false, "downsample_padding": 1, "flip_sin_to_cos": true,
        "freq_shift": 0, "mid_block_scale_factor": 1, "resnet_out_scale_factor": 1, "resnet_skip_time_act": false,
        "time_embedding_act_fn": null, "timestep_post_act": null})");

    UNetConfig config;
    source.dimension("down_blocks.0.resnets.0.conv1.weight", 0); // No UNet is without it.
    const std::size_t levels = source.count_modules("down_blocks");
    for (std::size_t down = 0; down < levels; ++down)
        config.down.push_back(read_level(source, family, std::format("down_blocks.{}", down), down));
    config.middle = read_level(source, family, "mid_block", levels - 1);
    config.context_width = tintype::context_width(source.component());
    config.latent_channels = source.dimension("conv_in.weight", 1);
    config.groups = source.count("norm_num_groups", config.groups);
    config.epsilon = static_cast<float>(source.number("norm_eps", config.epsilon));
    if (source.has_module("add_embedding"))
        config.added_width = source.dimension("add_embedding.linear_1.weight", 1);
    config.size_width = size_embedding_width(source.component());
    if (source.has_module("time_embedding.cond_proj"))
        config.guidance_width = source.dimension("time_embedding.cond_proj.weight", 1);
    return config;
}

UNetConfig UNetConfig::of(const nn::StoredSource& source, std::string_view family) {
    UNetConfig config = of_trunk(source, family);
    for (std::size_t up = 0, down = config.down.size() - 1; up < config.down.size(); ++up, --down) {
        config.up.push_back(read_level(source, family, std::format("up_blocks.{}", up), down));
        if (config.up[up].size() != config.down[down].size() + 1)
            source.damaged(std::format("up_blocks.{} does not mirror down_blocks.{}", up, down));
    }
    const int inputs = std::exchange(config.latent_channels, source.dimension("conv_out.weight", 0));
    config.inpaints = inputs == 2 * config.latent_channels + 1;
    return config;
}

} // namespace tintype::sd
