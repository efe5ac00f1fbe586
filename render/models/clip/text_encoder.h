#pragma once

#include "render/models/clip/role.h"
#include "render/nn/layers.h"
#include "render/nn/stored_source.h"
#include "render/plan/residency.h"

namespace tintype::clip {

struct Config {
    int vocabulary;
    int positions;
    int width;
    int hidden;
    int heads;
    std::size_t layers;
    std::size_t depth; ///< What clip skip counts from. Files may leave out a last layer that is never read.
    float epsilon;
    Activation activation;
    int pooled_width; ///< 0 unless the role has a pooled output.
    Role role;

    static Config of(const nn::StoredSource& source, const Role& role);
    /// CLIP-L, -H and -G differ in no more than this.
    static Config published(int width, std::size_t layers, const Role& role);
};

struct Encoded {
    std::size_t width = 0;
    std::vector<float> states; ///< [chunks, positions, width]
    std::vector<float> pooled; ///< [chunks, pooled width]: what the whole encoder makes of each chunk's end token.
};

class TextEncoder {
public:
    TextEncoder(const nn::Parameters& parameters, const Config& config);

    const Config& config() const { return config_; }

    /// tokens: whole chunks, end to end. The states are those of the layer `skip` from the end, where 1 is the last.
    /// A token below zero stands for the row ~token of `embedded`, which is [rows, width].
    Encoded encode(Residency& residency, std::span<const std::int32_t> tokens, int skip = 1,
                   const std::stop_token& stop = {}, std::span<const float> embedded = {}) const;

    /// The graph that encode() runs for so many chunks; `spliced` if they hold embeddings.
    std::shared_ptr<Graph> graph(DType activations, int chunks, int skip = 1, bool spliced = false) const;

private:
    struct Layer {
        Layer(const nn::Parameters& parameters, const Config& config);
        Tensor operator()(Tensor x, const Config& config) const;

        nn::LayerNorm norm1, norm2;
        nn::Linear qkv, out, fc1, fc2;
    };

    Config config_;
    nn::Embedding tokens_;
    nn::Embedding positions_;
    std::vector<Layer> layers_;
    std::optional<nn::LayerNorm> final_norm_;
    std::optional<nn::Linear> projection_;
};

} // namespace tintype::clip
