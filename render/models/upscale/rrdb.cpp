#include "render/models/upscale/rrdb.h"

#include "render/nn/hushed_source.h"

#include <format>

namespace tintype::upscale {
namespace {

/// Of every branch, before it joins its shortcut.
constexpr float branch_share = 0.2F;

Tensor leaky(Tensor x) {
    return activate(x, Activation::leaky_relu);
}

} // namespace

Rrdb::DenseBlock::DenseBlock(const nn::Parameters& p, const Config& config)
    : last(p / "conv5", config.channels + 4 * config.growth, config.channels) {
    for (int i = 0; i < 4; ++i)
        growing.emplace_back(p / std::format("conv{}", i + 1), config.channels + i * config.growth, config.growth);
}

Tensor Rrdb::DenseBlock::operator()(Tensor x) const {
    Tensor all = x;
    for (const nn::Conv& layer : growing)
        all = concatenate(all, leaky(layer(all)));
    return last(all) + x; // Its weights hold the branch's share.
}

Rrdb::Rrdb(nn::Source& source, const Config& config)
    : Rrdb(config, nn::HushedSource(source, {{".conv5.", branch_share}})) {}

Rrdb::Rrdb(const Config& config, nn::Source&& scaled)
    : config_(config),
      first_(nn::Parameters(scaled) / "conv_first", 3 * config.folding * config.folding, config.channels),
      after_blocks_(nn::Parameters(scaled) / "conv_body", config.channels, config.channels),
      fine_(nn::Parameters(scaled) / "conv_hr", config.channels, config.channels),
      last_(nn::Parameters(scaled) / "conv_last", config.channels, 3) {
    const nn::Parameters p(scaled);
    for (std::size_t i = 0; i < config.blocks; ++i)
        blocks_.push_back({{{p / "body" / i / "rdb1", config},
                            {p / "body" / i / "rdb2", config},
                            {p / "body" / i / "rdb3", config}}});
    for (int size = 1; size < config.scale * config.folding; size *= 2)
        doublings_.emplace_back(p / std::format("conv_up{}", doublings_.size() + 1), config.channels, config.channels);
}

Tensor Rrdb::operator()(FedGraph& graph, Tensor x) const {
    const int width = padded_channels(config_.channels);
    const Tensor share = graph.given(std::vector(static_cast<std::size_t>(width), branch_share), width);
    const Tensor shallow = x = first_(x);
    for (const auto& [first, second, third] : blocks_)
        x = third(second(first(x))) * share + x;
    x = after_blocks_(x) + shallow;
    for (const nn::Conv& doubling : doublings_)
        x = leaky(doubling.upsampled(x, 2 * x.shape().height, 2 * x.shape().width));
    return last_(leaky(fine_(x)));
}

} // namespace tintype::upscale
