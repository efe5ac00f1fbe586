#pragma once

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
    float epsilon;
    Activation activation;

    static Config of(const nn::StoredSource& source);
};

class TextEncoder {
public:
    TextEncoder(const nn::Parameters& parameters, const Config& config);

    const Config& config() const { return config_; }

    /// tokens: whole chunks, end to end. Gives [chunks, 1, positions, width]: the output of the layer `skip` from the
    /// end (1 is the last), after the final norm.
    Array encode(Residency& residency, std::span<const std::int32_t> tokens, int skip = 1,
                 const std::stop_token& stop = {}) const;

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
    nn::LayerNorm final_norm_;
};

} // namespace tintype::clip
