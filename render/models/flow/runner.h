#pragma once

#include "render/models/flow/transformer.h"
#include "render/models/model.h"

namespace tintype::flow {

/// A transformer on a device, ready for some texts, one size of latent and one list of sigmas. The texts take turns: a
/// picture's thousands of tokens fill any device, so a batch would gain nothing and double the memory.
class Runner {
public:
    Runner(Residency& residency, const Transformer& transformer, std::span<const Text> texts, Grid grid,
           std::span<const Guides::Reference> references, std::span<const double> sigmas, double guidance,
           const std::stop_token& stop = {}, bool rough = false);

    /// From the planes of a latent to those of noise less picture.
    Latent operator()(std::span<const float> latent, std::size_t text, std::size_t sigma,
                      const std::stop_token& stop = {});

    /// The graphs that such a runner runs, for one call at each sigma with each text.
    static std::vector<Pass> passes(DType dtype, const Transformer& transformer, std::span<const Text> texts, Grid grid,
                                    std::span<const Grid> references, std::span<const double> sigmas, bool rough);

private:
    /// What differs between the texts. It waits in host memory.
    struct Turn {
        std::unique_ptr<FedGraph> graph;
        std::vector<std::byte> modulation; ///< A row for each sigma, in the activations' type.
    };

    static std::vector<Turn> prepare(Residency& residency, const Transformer& transformer, std::span<const Text> texts,
                                     Grid grid, std::span<const Grid> references, std::span<const double> sigmas,
                                     double guidance, const std::stop_token& stop, bool rough);

    Device& device_;
    float direction_;
    std::vector<std::size_t> places_; ///< In the latent's planes, of each value of each patch.
    std::vector<float> patches_;      ///< Room for those, and then the references' own.
    std::vector<Turn> turns_;
    Executable executable_;
    std::size_t fed_ = 0;
};

} // namespace tintype::flow
