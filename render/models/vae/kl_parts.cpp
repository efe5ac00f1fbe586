#include "render/models/vae/kl_parts.h"

#include <cmath>
#include <format>

namespace tintype::vae {
namespace {

constexpr int patch_pixels = 4;

} // namespace

Config Config::of(const nn::StoredSource& source, Config config) {
    const Config published = config;
    source.require_config(R"({"act_fn": "silu", "latents_mean": null})");
    if (config.latent_shift == 0)
        source.require_config(R"({"shift_factor": null})");
    if (config.normalised)
        source.require_config(R"({"patch_size": [2, 2]})");
    config.latent_channels = source.dimension("decoder.conv_in.weight", 1);
    if (source.count_modules("decoder.up_blocks") != config.channels.size())
        source.unsupported("it does not enlarge eight times");
    for (std::size_t i = 0; i < config.channels.size(); ++i)
        config.channels[i] = source.dimension(std::format("decoder.up_blocks.{}.resnets.0.conv1.weight", i), 0);
    config.blocks_per_level = source.count_modules("decoder.up_blocks.0.resnets");
    config.groups = source.count("norm_num_groups", config.groups);
    config.latent_scale = static_cast<float>(source.number("scaling_factor", config.latent_scale));
    config.latent_shift = static_cast<float>(source.number("shift_factor", config.latent_shift));
    config.variance_epsilon = static_cast<float>(source.number("batch_norm_eps", config.variance_epsilon));
    config.post_quant = source.has_module("post_quant_conv") || source.flag("use_post_quant_conv", config.post_quant);
    // Such a one was trained apart, as the starter's was.
    if (config.channels != published.channels || config.latent_scale != published.latent_scale)
        config.colours.clear();
    return config;
}

LatentUnits::LatentUnits(const nn::Parameters& p, const Config& config)
    : scale_(config.latent_scale), shift_(config.latent_shift) {
    if (!config.normalised)
        return;
    means_ = (p / "bn").values("running_mean", patch_pixels * config.latent_channels);
    deviations_ = (p / "bn").values("running_var", patch_pixels * config.latent_channels);
    for (float& value : deviations_)
        value = std::sqrt(value + config.variance_epsilon);
}

std::size_t LatentUnits::statistic_of(std::size_t place, std::size_t size, int width) const {
    const std::size_t pixels = size / (means_.size() / patch_pixels), row = width;
    return place / pixels * patch_pixels + place % pixels / row % 2 * 2 + place % row % 2;
}

void LatentUnits::from_denoiser(std::span<float> latent, int width) const {
    for (float& value : latent)
        value = value / scale_ + shift_;
    for (std::size_t i = 0; i < latent.size() && !means_.empty(); ++i) {
        const std::size_t which = statistic_of(i, latent.size(), width);
        latent[i] = latent[i] * deviations_[which] + means_[which];
    }
}

void LatentUnits::to_denoiser(std::span<float> latent, int width) const {
    for (std::size_t i = 0; i < latent.size() && !means_.empty(); ++i) {
        const std::size_t which = statistic_of(i, latent.size(), width);
        latent[i] = (latent[i] - means_[which]) / deviations_[which];
    }
    for (float& value : latent)
        value = (value - shift_) * scale_;
}

MiddleBlock::MiddleBlock(const nn::Parameters& p, int channels, const nn::GroupNorm::Options& norm)
    : first_(p / "resnets.0", channels, channels, norm), norm_(p / "attentions.0.group_norm", channels, norm),
      qkv_({p / "attentions.0.to_q", p / "attentions.0.to_k", p / "attentions.0.to_v"}, channels, channels),
      out_(p / "attentions.0.to_out.0", channels, channels), second_(p / "resnets.1", channels, channels, norm) {}

Tensor MiddleBlock::operator()(Tensor x) const {
    x = first_(x);
    const auto [q, k, v] = split<3>(qkv_(norm_(x)));
    return second_(out_(attention(q, k, v, 1)) + x);
}

} // namespace tintype::vae
