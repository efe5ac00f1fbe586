#pragma once

#include "render/nn/layers.h"
#include "render/nn/stored_source.h"

namespace tintype::vae {

/// What both halves of TAESD are made of.
class TinyBlock {
public:
    TinyBlock(const nn::Parameters& parameters, int channels, bool pools = false);
    Tensor operator()(Tensor x) const;

    /// The blocks that follow each other among numbered layers. `index` moves past them.
    static std::vector<TinyBlock> run_from(nn::StoredSource& source, const std::string& layers, std::size_t& index,
                                           int channels);

private:
    /// TAEF2's innermost blocks have it. Its norm is their only view of the whole picture.
    struct Pool {
        nn::Linear widen;
        nn::GroupNorm norm;
        nn::Linear narrow;
    };

    nn::Conv conv1_, conv2_, conv3_;
    std::optional<Pool> pool_;
};

} // namespace tintype::vae
