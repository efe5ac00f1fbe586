#include "render/models/sd/unet.h"

#include <ranges>

namespace tintype::sd {
namespace {

template <class T>
T pop(std::vector<T>& stack) {
    const T top = stack.back();
    stack.pop_back();
    return top;
}

} // namespace

UNet::UNet(const nn::Parameters& p, const UNetConfig& config)
    : config_(config), time1_(p / "time_embedding.linear_1", config.levels.front().channels, config.time_width()),
      time2_(p / "time_embedding.linear_2", config.time_width(), config.time_width()),
      conv_in_(p / "conv_in", config.latent_channels, config.levels.front().channels),
      norm_out_(p / "conv_norm_out", config.levels.front().channels, {config.groups, config.epsilon}),
      conv_out_(p / "conv_out", config.levels.front().channels, config.latent_channels) {
    int channels = config.levels.front().channels;
    std::vector skips{channels};

    for (const UNetConfig::Level& level : config.levels) {
        const nn::Parameters path = p / "down_blocks" / down_.size();
        Level& down = down_.emplace_back();
        for (std::size_t i = 0; i < config.blocks_per_level; ++i) {
            down.blocks.push_back(make_block(path, i, channels, level));
            skips.push_back(channels = level.channels);
        }
        if (down_.size() < config.levels.size()) {
            down.resample.emplace(path / "downsamplers.0.conv", channels, channels);
            skips.push_back(channels);
        }
    }

    middle_.push_back(make_block(p / "mid_block", 0, channels, config.middle));
    channels = config.middle.channels;
    middle_.push_back(make_block(p / "mid_block", 1, channels, {.channels = channels}));

    for (const UNetConfig::Level& level : config.levels | std::views::reverse) {
        const nn::Parameters path = p / "up_blocks" / up_.size();
        Level& up = up_.emplace_back();
        for (std::size_t i = 0; i <= config.blocks_per_level; ++i) {
            up.blocks.push_back(make_block(path, i, channels + pop(skips), level));
            channels = level.channels;
        }
        if (up_.size() < config.levels.size())
            up.resample.emplace(path / "upsamplers.0.conv", channels, channels);
    }
}

UNet::Block UNet::make_block(const nn::Parameters& p, std::size_t index, int in, const UNetConfig::Level& level) {
    const nn::Parameters residual = p / "resnets" / index;
    Block block{{residual, in, level.channels, {config_.groups, config_.epsilon}},
                time_projections_.add({residual / "time_emb_proj", config_.time_width(), level.channels})};
    if (level.depth > 0)
        block.transformer.emplace(p / "attentions" / index, config_, level, prompt_projections_);
    return block;
}

Tensor UNet::Block::operator()(Tensor x, Tensor time, const PromptKeys& prompt) const {
    x = residual(x, time_bias.of(time));
    return transformer ? (*transformer)(x, prompt) : x;
}

Tensor UNet::project_time(Tensor sinusoids) const {
    return time_projections_(silu(time2_(silu(time1_(sinusoids)))));
}

Tensor UNet::operator()(Tensor latent, Tensor time, const PromptKeys& prompt) const {
    Tensor x = conv_in_(latent);
    std::vector skips{x};
    for (const Level& level : down_) {
        for (const Block& block : level.blocks)
            skips.push_back(x = block(x, time, prompt));
        if (level.resample)
            skips.push_back(x = (*level.resample)(x, 2));
    }
    for (const Block& block : middle_)
        x = block(x, time, prompt);
    for (const Level& level : up_) {
        for (const Block& block : level.blocks)
            x = block(concatenate(x, pop(skips)), time, prompt);
        if (level.resample) // To the skip's size, which is not twice x's where it was odd.
            x = level.resample->upsampled(x, skips.back().shape().height, skips.back().shape().width);
    }
    return conv_out_(silu(norm_out_(x)));
}

} // namespace tintype::sd
