#pragma once

#include "render/models/flow/modulation.h"
#include "render/models/flow/positions.h"
#include "render/plan/fed_graph.h"

namespace tintype::flow {

/// A prompt as the text encoders leave it.
struct Text {
    std::vector<float> states; ///< A row for each token.
    std::vector<float> pooled; ///< Of the whole prompt, in families that have it.
};

/// One call of a transformer. The picture's tokens come first and the text's last, so that one graph serves a prompt
/// and a negative of another length.
struct Step {
    FedGraph& graph;
    Grid grid;
    std::span<const Grid> references; ///< Their patches follow the picture's, and get no answer.
    Tensor patches;
    Tensor modulation; ///< The row of this noise level.
    Tensor text;       ///< Embedded.
    int text_tokens;   ///< Any after them are filling, which attention must not see.
};

/// A denoiser that reads patches and text as one sequence. Its work is split by how often it changes.
class Transformer {
public:
    /// Where it meets the rest of its model.
    struct Fittings {
        int latent_channels;
        int text_width;
        int pooled_width = 0;
        bool pixels_innermost = true; ///< In a patch. Else the channels are.
        bool towards_noise = true;    ///< Whether it predicts noise less picture, or the opposite.
        bool told_guidance = false;   ///< It has learnt what guidance does, so it needs no negative.
        bool reads_references = false;

        int patch_width() const { return Grid::patch_pixels * latent_channels; }
    };

    virtual ~Transformer() = default;

    virtual Fittings fittings() const = 0;
    virtual const Modulation& modulation() const = 0;

    /// Once for a prompt.
    virtual Tensor embed_text(FedGraph& graph, const Text& text) const = 0;
    /// Once for a schedule: what the modulation reads, a row for each sigma.
    virtual Tensor embed_levels(FedGraph& graph, std::span<const double> sigmas, const Text& text,
                                double guidance) const = 0;
    /// At every step: from patches to patches.
    virtual Tensor operator()(const Step& step) const = 0;
};

} // namespace tintype::flow
