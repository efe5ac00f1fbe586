#include "render/models/vae/tiny_block.h"

#include <format>

namespace tintype::vae {

TinyBlock::TinyBlock(const nn::Parameters& p, int channels, bool pools)
    : conv1_(p / "conv.0", channels, channels), conv2_(p / "conv.2", channels, channels),
      conv3_(p / "conv.4", channels, channels) {
    if (pools)
        pool_ = Pool{{p / "pool.0", channels, 4 * channels, nn::Bias::no},
                     {p / "pool.1", 4 * channels, {.groups = 4, .epsilon = 1e-5F}},
                     {p / "pool.3", 4 * channels, channels, nn::Bias::no}};
}

Tensor TinyBlock::operator()(Tensor x) const {
    if (pool_)
        x = pool_->narrow(relu(pool_->norm(pool_->widen(x)))) + x;
    return relu(conv3_(relu(conv2_(relu(conv1_(x))))) + x);
}

std::vector<TinyBlock> TinyBlock::run_from(nn::StoredSource& source, const std::string& layers, std::size_t& index,
                                           int channels) {
    std::vector<TinyBlock> blocks;
    for (; source.has_module(std::format("{}.{}.conv", layers, index)); ++index)
        blocks.emplace_back(nn::Parameters(source) / layers / index, channels,
                            source.has_module(std::format("{}.{}.pool", layers, index)));
    return blocks;
}

} // namespace tintype::vae
