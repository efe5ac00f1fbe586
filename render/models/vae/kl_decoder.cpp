#include "render/models/vae/kl_decoder.h"

#include <cmath>
#include <format>
#include <utility>

namespace tintype::vae {
namespace {

constexpr int patch_pixels = 4;

std::vector<float> statistic(const nn::Parameters& p, std::string_view name, int count) {
    const WeightPtr weight = (p / "bn").weight(name, WeightKind::vector, count);
    std::vector<float> values(static_cast<std::size_t>(count));
    decode(weight->parts.front().dtype, weight->parts.front().bytes.data(), values);
    return values;
}

} // namespace

Config Config::of(const nn::StoredSource& source, Config config) {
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
    return config;
}

KlDecoder::SelfAttention::SelfAttention(const nn::Parameters& p, int channels, const nn::GroupNorm::Options& options)
    : norm(p / "group_norm", channels, options), qkv({p / "to_q", p / "to_k", p / "to_v"}, channels, channels),
      out(p / "to_out.0", channels, channels) {}

Tensor KlDecoder::SelfAttention::operator()(Tensor x) const {
    const auto [q, k, v] = split<3>(qkv(norm(x)));
    return out(attention(q, k, v, 1)) + x;
}

KlDecoder::KlDecoder(const nn::Parameters& p, const Config& config)
    : config_(config), norm_{config.groups, config.epsilon},
      conv_in_(p / "decoder.conv_in", config.latent_channels, config.channels.front()),
      middle1_(p / "decoder.mid_block.resnets.0", config.channels.front(), config.channels.front(), norm_),
      attention_(p / "decoder.mid_block.attentions.0", config.channels.front(), norm_),
      middle2_(p / "decoder.mid_block.resnets.1", config.channels.front(), config.channels.front(), norm_),
      norm_out_(p / "decoder.conv_norm_out", config.channels.back(), norm_),
      conv_out_(p / "decoder.conv_out", config.channels.back(), picture_channels) {
    if (config.normalised) {
        means_ = statistic(p, "running_mean", patch_pixels * config.latent_channels);
        deviations_ = statistic(p, "running_var", patch_pixels * config.latent_channels);
        for (float& value : deviations_)
            value = std::sqrt(value + config.variance_epsilon);
    }
    if (config.post_quant)
        post_quant_.emplace(p / "post_quant_conv", config.latent_channels, config.latent_channels);
    int in = config.channels.front();
    for (const int out : config.channels) {
        const nn::Parameters block = p / "decoder.up_blocks" / levels_.size();
        Level& level = levels_.emplace_back();
        for (std::size_t i = 0; i < config.blocks_per_level; ++i)
            level.blocks.emplace_back(block / "resnets" / i, std::exchange(in, out), out, norm_);
        if (levels_.size() < config.channels.size())
            level.upsample.emplace(block / "upsamplers.0.conv", out, out);
    }
}

void KlDecoder::before(std::span<float> latent, int width) const {
    for (float& value : latent)
        value = value / config_.latent_scale + config_.latent_shift;
    if (!config_.normalised)
        return;
    const std::size_t pixels = latent.size() / static_cast<std::size_t>(config_.latent_channels);
    const auto row = static_cast<std::size_t>(width);
    for (std::size_t i = 0; i < latent.size(); ++i) {
        const std::size_t packed = i / pixels * patch_pixels + i % pixels / row % 2 * 2 + i % row % 2;
        latent[i] = latent[i] * deviations_[packed] + means_[packed];
    }
}

Tensor KlDecoder::operator()(Tensor latent) const {
    Tensor x = middle2_(attention_(middle1_(conv_in_(post_quant_ ? (*post_quant_)(latent) : latent))));
    for (const Level& level : levels_) {
        for (const nn::ResidualBlock& block : level.blocks)
            x = block(x);
        if (level.upsample)
            x = level.upsample->upsampled(x, 2 * x.shape().height, 2 * x.shape().width);
    }
    return conv_out_(silu(norm_out_(x)));
}

} // namespace tintype::vae
