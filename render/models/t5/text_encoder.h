#pragma once

#include "render/models/language/passes.h"
#include "render/models/language/token_table.h"
#include "render/nn/layers.h"
#include "render/nn/stored_source.h"

namespace tintype::t5 {

struct Config {
    int vocabulary;
    int width;
    int hidden;
    int layers;
    int heads;
    int head_size;
    int buckets = 32;       ///< Of distances between tokens, each with a bias for each head.
    int max_distance = 128; ///< Where the last bucket ends, though it serves all beyond too.
    float epsilon = 1e-6F;

    static Config of(const nn::StoredSource& source);
    static Config xxl() { return {32128, 4096, 10240, 24, 64, 64}; }
};

/// The encoder of T5 1.1.
class TextEncoder {
public:
    TextEncoder(nn::Source& source, const Config& config);

    int width() const { return config_.width; }

    /// The last states, [tokens, width], for each text. With a `padded_length`, each is first padded on the right to
    /// that, or cut before its closing token. The padding is attended to like any token.
    std::vector<language::Rows> operator()(Residency& residency, std::span<const language::Ids> texts,
                                           int padded_length, const std::stop_token& stop = {}) const;

    /// That of one text, for forecasts.
    std::shared_ptr<const Graph> graph(DType activations, int tokens) const;

private:
    struct Text;

    struct Layer {
        Layer(const nn::Parameters& parameters, const Config& config);
        void operator()(std::span<Text> texts, int heads) const;

        nn::RmsNorm norm1, norm2;
        nn::Linear qkv, out, up_and_gate, down;
    };

    TextEncoder(const Config& config, nn::Source&& hushed);
    std::shared_ptr<const Graph> pass(DType activations, std::span<const int> lengths) const;
    std::vector<language::Rows> inputs(const language::Ids& text, int length) const;
    language::Rows distance_bias(int length) const;

    Config config_;
    language::TokenTable tokens_;
    language::TokenTable biases_; ///< [buckets, heads]
    nn::RmsNorm final_norm_;
    std::vector<Layer> layers_;
};

} // namespace tintype::t5
