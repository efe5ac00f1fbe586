#pragma once

#include "render/models/vae/decoder.h"
#include "render/plan/residency.h"

namespace tintype::vae {

/// The decoder's graph for one size of latent.
class DecoderGraph : public Graph {
public:
    DecoderGraph(const Decoder& decoder, DType activations, int height, int width);
};

/// A decoder on a device, ready for latents of one size.
class DecoderRunner {
public:
    DecoderRunner(Residency& residency, const Decoder& decoder, int height, int width,
                  const std::stop_token& stop = {});

    /// From the planes of a latent as the denoiser has it, to three planes from -1 to 1.
    std::vector<float> operator()(std::span<const float> latent, const std::stop_token& stop = {});

    const Executable& executable() const { return executable_; }

private:
    float latent_scale_;
    Executable executable_;
};

} // namespace tintype::vae
