#include "render/models/sd/trunk.h"

#include <utility>

namespace tintype::sd {

Trunk::Trunk(const nn::Parameters& p, const UNetConfig& config)
    : config_(config), time_(p / "time_embedding", config.base_channels(), config.time_width()),
      conv_in_(p / "conv_in", config.input_channels(), config.base_channels()),
      output_channels_{config.base_channels()} {
    if (config.guidance_width > 0)
        guidance_.emplace(p / "time_embedding.cond_proj", config.guidance_width, config.base_channels(), nn::Bias::no);
    if (config.added_width > 0)
        added_.emplace(p / "add_embedding", config.added_width, config.time_width());

    int channels = config.base_channels();
    for (const UNetConfig::Level& level : config.down) {
        const nn::Parameters path = p / "down_blocks" / down_.size();
        Level& down = down_.emplace_back();
        for (const UNetConfig::Block& block : level) {
            down.blocks.push_back(make_block(path, down.blocks.size(), channels, block));
            output_channels_.push_back(channels = block.channels);
        }
        if (down_.size() < config.down.size()) {
            down.resample.emplace(path / "downsamplers.0.conv", channels, channels);
            output_channels_.push_back(channels);
        }
    }
    for (const UNetConfig::Block& block : config.middle)
        middle_.push_back(make_block(p / "mid_block", middle_.size(), std::exchange(channels, block.channels), block));
    output_channels_.push_back(channels);
}

Trunk::Block Trunk::make_block(const nn::Parameters& p, std::size_t index, int in, const UNetConfig::Block& shape) {
    const nn::Parameters residual = p / "resnets" / index;
    Block block{{residual, in, shape.channels, {config_.groups, config_.epsilon}},
                time_projections_.add({residual / "time_emb_proj", config_.time_width(), shape.channels})};
    if (shape.depth > 0)
        block.transformer.emplace(p / "attentions" / index, config_, shape, prompt_projections_);
    return block;
}

Tensor Trunk::Block::operator()(Tensor x, Tensor time, const PromptKeys& prompt) const {
    x = residual(x, time_bias.of(x.shape().batch == 1 ? x.graph->first_sample(time) : time));
    return transformer ? (*transformer)(x, prompt) : prompt.for_each_prompt(x);
}

Tensor Trunk::embed_time(Tensor time, Tensor guidance, Tensor added) const {
    const Tensor embedding = time_(guidance_ ? (*guidance_)(guidance) + time : time);
    return added_ ? (*added_)(added) + embedding : embedding;
}

std::vector<Tensor> Trunk::operator()(Tensor latent, Tensor hint, Tensor time, const PromptKeys& prompt,
                                      Reach reach) const {
    Tensor x = hint ? conv_in_(latent) + hint : conv_in_(latent);
    std::vector outputs{prompt.for_each_prompt(x)};
    if (added_) // Each prompt then has a time of its own.
        x = outputs.front();
    for (const Level& level : down_) {
        for (const Block& block : level.blocks) {
            outputs.push_back(x = block(x, time, prompt));
            if (reach == Reach::shallow && outputs.size() == shallow_skips)
                return outputs;
        }
        if (level.resample)
            outputs.push_back(x = (*level.resample)(x, 2));
    }
    for (const Block& block : middle_)
        x = block(x, time, prompt);
    outputs.push_back(x);
    return outputs;
}

} // namespace tintype::sd
