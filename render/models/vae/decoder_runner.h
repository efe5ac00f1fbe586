#pragma once

#include "render/models/vae/decoder.h"
#include "render/pipeline/settings.h"
#include "render/plan/residency.h"

namespace tintype::vae {

/// What the activations of one band may take, when a decode has the device to itself.
std::uint64_t band_bytes(Residency& residency);
/// Throws out_of_memory if even the least band of the graph is more than that.
void require_room_for_bands(Residency& residency, const Graph& graph);

/// The decoder's graph for one size of latent.
class DecoderGraph : public Graph {
public:
    DecoderGraph(const Decoder& decoder, DType activations, int height, int width);

    /// Throws out_of_memory if the device could not run it even in bands, with its memory to itself.
    void require_room(Residency& residency) const;
};

/// A decoder on a device, ready for latents of one size. It decodes in bands if the whole picture does not fit.
/// It must not outlive the decoder.
class DecoderRunner {
public:
    DecoderRunner(Residency& residency, const Decoder& decoder, int height, int width,
                  const std::stop_token& stop = {});

    /// From the planes of a latent as the denoiser has it, to three planes from -1 to 1.
    std::vector<float> operator()(std::span<const float> latent, const std::stop_token& stop = {});
    /// The same in 8 bits. Throws not_finite.
    Pixels pixels(std::span<const float> latent, const std::stop_token& stop = {});

private:
    Array run(std::span<const float> latent, const std::stop_token& stop);

    Residency& residency_;
    const Decoder& decoder_;
    DecoderGraph graph_;
    Array latent_;
    std::optional<Executable> whole_;
};

} // namespace tintype::vae
