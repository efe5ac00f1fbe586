#pragma once

#include "render/graph/graph.h"

// What networks are written in. Each function checks its shapes and adds plain ops to its tensors' graph; fuse.h
// merges them later. Weights marked optional may be null.

namespace tintype {

Tensor linear(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias);

/// 3x3, padded by one pixel all round.
Tensor conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias, int stride = 1);
/// With a stride of 2, and padded only below and to the right.
Tensor halving_conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias);
/// As conv2d, of x with its pixels repeated up to this size: twice x's, or one less.
Tensor upsampled_conv2d(Tensor x, const WeightPtr& weight, const WeightPtr& optional_bias, int height, int width);

struct AttentionOptions {
    bool causal = false;
    Tensor key_lengths;
    Tensor distance_bias; ///< f32: a row for each head, and a column for each of queries + keys - 1 distances.
    bool scaled = true;   ///< By the inverse root of the head size.
};
/// `heads` are those of q. The heads of k and v are as wide, and may be fewer.
Tensor attention(Tensor q, Tensor k, Tensor v, int heads, const AttentionOptions& options = {});

/// Normalises each head, as wide as the weight, and turns its pairs by the f32 turns of its token.
Tensor rope(Tensor x, const WeightPtr& weight, Tensor turns, const Rope& options);

Tensor group_norm(Tensor x, int groups, const WeightPtr& weight, const WeightPtr& bias, float epsilon);
Tensor layer_norm(Tensor x, const WeightPtr& optional_weight, const WeightPtr& optional_bias, float epsilon);
Tensor rms_norm(Tensor x, const WeightPtr& optional_weight, float epsilon);

Tensor activate(Tensor x, Activation activation);
inline Tensor silu(Tensor x) {
    return activate(x, Activation::silu);
}
inline Tensor relu(Tensor x) {
    return activate(x, Activation::relu);
}
inline Tensor gelu(Tensor x) {
    return activate(x, Activation::gelu);
}

/// b has a's shape, or one row per sample. A factor may also be one row for all.
Tensor operator+(Tensor a, Tensor b);
Tensor operator*(Tensor a, Tensor b);

/// One row of the source for each index.
Tensor gather(Tensor source, Tensor indices);

/// Side by side. It costs no copy where the parts are freshly computed.
Tensor concatenate(Tensor a, Tensor b);
/// One sample's tokens after another's, at no more cost.
Tensor join_tokens(Tensor a, Tensor b);

/// Equal runs of channels, as views.
template <std::size_t Count>
std::array<Tensor, Count> split(Tensor x) {
    const int channels = x.shape().channels / static_cast<int>(Count);
    std::array<Tensor, Count> parts;
    for (std::size_t i = 0; i < Count; ++i)
        parts[i] = x.graph->slice(x, static_cast<int>(i) * channels, channels);
    return parts;
}

} // namespace tintype
