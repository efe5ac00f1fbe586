#pragma once

#include "render/graph/graph.h"

namespace tintype::vae {

constexpr int picture_channels = 3;
constexpr int pixels_per_latent = 8;

using Colour = std::array<float, picture_channels>;

/// A network that turns a latent into a picture, with the little arithmetic around it that is left to the host.
class Decoder {
public:
    virtual ~Decoder() = default;

    virtual int latent_channels() const = 0;

    /// From the planes of a latent as the denoiser has it to the network's input.
    virtual void before(std::span<float> latent, int width) const = 0;
    /// The picture is in the first three channels.
    virtual Tensor operator()(Tensor latent) const = 0;
    /// From the network's output to values from -1 to 1.
    virtual void after(std::span<float> /*picture*/) const {}

    /// About what a pixel of the latent looks like, if that is known: an offset, a slope for each channel, and one for
    /// each channel after a blur over 3x3.
    virtual std::span<const Colour> colours() const { return {}; }
};

} // namespace tintype::vae
