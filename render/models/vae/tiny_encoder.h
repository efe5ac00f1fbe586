#pragma once

#include "render/models/vae/encoder.h"
#include "render/models/vae/tiny_block.h"

namespace tintype::vae {

/// The encoder of TAESD and its kin.
class TinyEncoder final : public Encoder {
public:
    explicit TinyEncoder(nn::StoredSource& source);

    int latent_channels() const override { return latent_channels_; }
    void before(std::span<float> picture) const override;
    Tensor operator()(Tensor picture) const override;
    void after(std::span<float> latent, int width) const override;

private:
    struct Level {
        nn::Conv entry; ///< From the picture, or from the level of twice the size.
        std::vector<TinyBlock> blocks;
    };

    int latent_channels_;
    float latent_scale_;
    std::vector<Level> levels_;
    std::optional<nn::Conv> conv_out_;
};

} // namespace tintype::vae
