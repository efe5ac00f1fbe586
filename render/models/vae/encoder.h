#pragma once

#include "render/nn/stored_source.h"
#include "render/plan/residency.h"

namespace tintype::vae {

/// A network that turns a picture into a latent: the likeliest one, so that no noise is drawn for it.
class Encoder {
public:
    virtual ~Encoder() = default;

    virtual int latent_channels() const = 0;

    /// From values between -1 and 1 to the network's input.
    virtual void before(std::span<float> /*picture*/) const {}
    /// The latent is in the first channels.
    virtual Tensor operator()(Tensor picture) const = 0;
    /// From the network's output to the planes of a latent as the denoiser has it.
    virtual void after(std::span<float> latent, int width) const = 0;
};

/// Of three planes from -1 to 1. It runs in the decoder's stage, and in bands if the whole picture does not fit.
std::vector<float> encode_picture(Residency& residency, const Encoder& encoder, std::vector<float> planes, int width,
                                  int height, const std::stop_token& stop = {});

} // namespace tintype::vae
