#include "render/models/sd/unet.h"

namespace tintype::sd {
namespace {

template <class T>
T pop(std::vector<T>& stack) {
    const T top = stack.back();
    stack.pop_back();
    return top;
}

Tensor side_by_side(std::span<const Tensor> parts) {
    return parts.size() == 1 ? parts.front() : parts.front().graph->concatenate(parts);
}

} // namespace

UNet::UNet(const nn::Parameters& p, const UNetConfig& config)
    : trunk_(p, config), norm_out_(p / "conv_norm_out", config.base_channels(), {config.groups, config.epsilon}),
      conv_out_(p / "conv_out", config.base_channels(), config.latent_channels) {
    std::vector skips = trunk_.output_channels();
    int channels = pop(skips);
    for (const UNetConfig::Level& level : config.up) {
        const nn::Parameters path = p / "up_blocks" / up_.size();
        Trunk::Level& up = up_.emplace_back();
        for (const UNetConfig::Block& block : level) {
            up.blocks.push_back(trunk_.make_block(path, up.blocks.size(), channels + pop(skips), block));
            channels = block.channels;
        }
        if (up_.size() < config.up.size())
            up.resample.emplace(path / "upsamplers.0.conv", channels, channels);
    }
}

bool UNet::fits(const ControlNet& network) const {
    const Trunk& copy = network.trunk();
    const UNetConfig &its = copy.config(), &own = config();
    return copy.output_channels() == trunk_.output_channels() && its.down.size() == own.down.size() &&
           its.input_channels() == own.latent_channels && its.added_width == own.added_width &&
           (its.guidance_width == 0 || its.guidance_width == own.guidance_width) &&
           (its.context_width == 0 || its.context_width == own.context_width);
}

// The UNet's columns come first in both, and then each ControlNet's.
Tensor UNet::project_prompt(Tensor text) const {
    std::vector parts{trunk_.prompt_projections()(text)};
    for (const Attached& control : controls_)
        if (const nn::Projections& projections = control.network->trunk().prompt_projections(); projections.width() > 0)
            parts.push_back(projections(text));
    return side_by_side(parts);
}

Tensor UNet::project_time(Tensor time, Tensor guidance, Tensor added, std::span<const Tensor> modes) const {
    std::vector parts{trunk_.time_projections()(silu(trunk_.embed_time(time, guidance, added)))};
    for (std::size_t i = 0; i < controls_.size(); ++i)
        parts.push_back(controls_[i].network->project_time(time, guidance, added, modes[i]));
    return side_by_side(parts);
}

void UNet::steer(std::vector<Tensor>& skips, Tensor latent, Tensor time, const PromptKeys& prompt,
                 std::span<const Steering> steering, Trunk::Reach reach) const {
    Graph& graph = *latent.graph;
    nn::Projections::Columns times{0, trunk_.time_projections().width()}, keys{0, trunk_.prompt_projections().width()};
    for (std::size_t i = 0; i < steering.size(); ++i) {
        const ControlNet& network = *controls_[i].network;
        times = {times.first + times.count, network.trunk().time_projections().width()};
        keys = {keys.first + keys.count, network.trunk().prompt_projections().width()};
        if (!steering[i].hint)
            continue;
        // Its filter has zeros for any inpainting channels that share a vector with the latent.
        const Tensor bare = graph.slice(latent, 0, padded_channels(config().latent_channels));
        const std::vector additions =
            network(bare, steering[i].hint, times.of(time),
                    {keys.count > 0 ? keys.of(prompt.projected) : Tensor(), prompt.lengths}, reach);
        for (std::size_t k = 0; k < skips.size(); ++k)
            skips[k] = additions[k] * graph.slice(steering[i].strength, 0, skips[k].shape().channels) + skips[k];
    }
}

Tensor UNet::rise(std::vector<Tensor>& skips, Tensor time, const PromptKeys& prompt) const {
    Tensor x = pop(skips);
    for (const Trunk::Level& level : up_) {
        for (const Trunk::Block& block : level.blocks)
            if (skips.size() > Trunk::shallow_skips)
                x = block(concatenate(x, pop(skips)), time, prompt);
        if (level.resample) // To the skip's size, which is not twice x's where it was odd.
            x = level.resample->upsampled(x, skips.back().shape().height, skips.back().shape().width);
    }
    return x;
}

UNet::Outputs UNet::operator()(Tensor latent, Tensor time, const PromptKeys& prompt, std::span<const Steering> steering,
                               Tensor deep) const {
    const Trunk::Reach reach = deep ? Trunk::Reach::shallow : Trunk::Reach::whole;
    std::vector skips = trunk_(latent, {}, time, prompt, reach);
    steer(skips, latent, time, prompt, steering, reach);
    Tensor x = deep = deep ? deep : rise(skips, time, prompt);
    for (const Trunk::Block& block : std::span(up_.back().blocks).last(Trunk::shallow_skips))
        x = block(concatenate(x, pop(skips)), time, prompt);
    return {conv_out_(silu(norm_out_(x))), deep};
}

} // namespace tintype::sd
