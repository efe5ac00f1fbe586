#pragma once

#include "render/models/sd/trunk.h"
#include "render/plan/fed_graph.h"

namespace tintype::sd {

/// A copy of a UNet's trunk that also sees a control picture, and says what to add to each of the UNet's skips.
class ControlNet {
public:
    /// The defaults are those of the published ones.
    struct Config {
        UNetConfig trunk;
        std::vector<int> hint_channels = {16, 32, 96, 256}; ///< From the picture's size down to the latent's.
        int modes = 0;                                      ///< A union has learnt so many kinds of picture.
        std::size_t mode_layers = 1;

        static Config of(const nn::StoredSource& source, std::string_view family);
    };

    ControlNet(const nn::Parameters& parameters, const Config& config);

    const Trunk& trunk() const { return trunk_; }
    int modes() const { return modes_; }

    /// Per picture: from three planes between 0 and 1 to what joins the latent.
    Array hint(Residency& residency, std::span<const float> planes, int width, int height, int mode,
               const std::stop_token& stop) const;

    /// What a union is told of its mode, in so many equal rows. Absent for others.
    Tensor mode_rows(FedGraph& graph, int mode, int rows) const;
    /// Per schedule, as a UNet's.
    Tensor project_time(Tensor time, Tensor guidance, Tensor added, Tensor mode) const;
    /// Per step: one addition for each of the trunk's outputs.
    std::vector<Tensor> operator()(Tensor latent, Tensor hint, Tensor time, const PromptKeys& prompt,
                                   Trunk::Reach reach) const;

private:
    struct ModeLayer {
        nn::LayerNorm norm1, norm2;
        nn::Linear qkv, out, widen, narrow;
    };

    /// What a union has beyond the others.
    struct Union {
        Union(const nn::Parameters& parameters, const Config& config);
        /// From the hint's mean and the mode's embedding, to what is added to all of the hint.
        Tensor operator()(Tensor x) const;

        std::vector<float> embeddings;
        Embedder for_time;
        std::vector<ModeLayer> layers;
        nn::Linear out;
    };

    Array with_mode(Residency& residency, const Array& hint, int mode, const std::stop_token& stop) const;

    Trunk trunk_;
    int modes_;
    std::vector<nn::Conv> hint_layers_;
    std::vector<nn::Linear> exits_;
    std::optional<Union> union_;
};

/// Throws bad_input unless the file or folder holds one for that family.
std::shared_ptr<const ControlNet> open_controlnet(const std::filesystem::path& path, std::string_view family);

} // namespace tintype::sd
