#pragma once

#include "render/models/language/passes.h"
#include "render/models/language/token_table.h"
#include "render/nn/layers.h"
#include "render/nn/stored_source.h"
#include "render/text/qwen_tokenizer.h"

namespace tintype::qwen {

struct Config {
    int vocabulary;
    int width;
    int hidden;
    int layers;
    int heads;
    int key_heads;
    int head_size;
    float epsilon = 1e-6F;
    double rope_theta = 1e6;
    std::int32_t padding = QwenTokenizer::padding();

    static Config of(const nn::StoredSource& source);
    static Config qwen3_4b() { return {151936, 2560, 9728, 36, 32, 8, 128}; }
};

/// Qwen3, as far as the last layer that is read.
class TextEncoder {
public:
    /// Tap n is what layer n gives, counting from 1, as in transformers' hidden_states. The last layer has none.
    TextEncoder(nn::Source& source, const Config& config, std::vector<int> taps);

    /// That of all taps side by side.
    int width() const { return config_.width * static_cast<int>(taps_.size()); }

    /// [tokens, width] for each text. With a `padded_length`, each is first cut or padded on the right to that, and the
    /// padding has rows too, though nothing attends to it.
    std::vector<language::Rows> operator()(Residency& residency, std::span<const language::Ids> texts,
                                           int padded_length, const std::stop_token& stop = {}) const;

    /// That of one text, for forecasts.
    std::shared_ptr<const Graph> graph(DType activations, int tokens) const;

private:
    struct Text;

    struct Layer {
        Layer(const nn::Parameters& parameters, const Config& config);
        void operator()(std::span<Text> texts, int heads) const;

        nn::RmsNorm norm1, norm2, q_norm, k_norm;
        nn::Linear q, kv, out, up_and_gate, down;
    };

    TextEncoder(nn::Source&& hushed, std::vector<int> taps, const Config& config);
    std::shared_ptr<const Graph> pass(DType activations, std::span<const int> lengths) const;
    std::vector<language::Rows> inputs(language::Ids text, int length) const;

    Config config_;
    std::vector<int> taps_;
    language::TokenTable tokens_;
    std::vector<Layer> layers_;
};

} // namespace tintype::qwen
