#pragma once

#include "render/graph/operations.h"
#include "render/nn/parameters.h"

// Layers hold weights and add ops to a graph; they know no device and no size.

namespace tintype::nn {

enum class Bias : bool { no, yes };

/// Also a 1x1 convolution, which is the same thing when channels come last.
class Linear {
public:
    Linear(const Parameters& parameters, int in, int out, Bias bias = Bias::yes)
        : Linear({parameters}, in, out, bias) {}
    /// Several layers of one size on the same input, as one product with their outputs side by side.
    Linear(std::initializer_list<Parameters> stacked, int in, int out, Bias bias = Bias::yes);

    int out_channels() const { return static_cast<int>(weight_->rows); }
    Tensor operator()(Tensor x) const { return linear(x, weight_, bias_); }

private:
    WeightPtr weight_;
    WeightPtr bias_;
};

class Conv {
public:
    Conv(const Parameters& parameters, int in, int out, Bias bias = Bias::yes);

    Tensor operator()(Tensor x, int stride = 1) const { return conv2d(x, weight_, bias_, stride); }
    Tensor halved(Tensor x) const { return halving_conv2d(x, weight_, bias_); }
    Tensor upsampled(Tensor x, int height, int width) const {
        return upsampled_conv2d(x, weight_, bias_, height, width);
    }

private:
    WeightPtr weight_;
    WeightPtr bias_;
};

class GroupNorm {
public:
    struct Options {
        int groups;
        float epsilon;
    };

    GroupNorm(const Parameters& parameters, int channels, const Options& options);
    Tensor operator()(Tensor x) const { return group_norm(x, options_.groups, weight_, bias_, options_.epsilon); }

private:
    WeightPtr weight_;
    WeightPtr bias_;
    Options options_;
};

class LayerNorm {
public:
    LayerNorm(const Parameters& parameters, int channels, float epsilon = 1e-5F);
    Tensor operator()(Tensor x) const { return layer_norm(x, weight_, bias_, epsilon_); }

private:
    WeightPtr weight_;
    WeightPtr bias_;
    float epsilon_;
};

class RmsNorm {
public:
    RmsNorm(const Parameters& parameters, int channels, float epsilon)
        : weight_(parameters.weight("weight", WeightKind::vector, channels)), epsilon_(epsilon) {}

    Tensor operator()(Tensor x) const { return rms_norm(x, weight_, epsilon_); }
    /// Of each head of x, which is then turned to its position.
    Tensor turned(Tensor x, Tensor turns, bool by_halves = false) const {
        return rope(x, weight_, turns, {epsilon_, by_halves});
    }

private:
    WeightPtr weight_;
    float epsilon_;
};

class Embedding {
public:
    Embedding(const Parameters& parameters, int entries, int width);
    Tensor operator()(Tensor indices) const { return gather(indices.graph->weight(table_), indices); }

private:
    WeightPtr table_;
};

/// Linear layers from all over a network that read one input which seldom changes, such as the time embedding.
/// They run together in a graph of their own, and each block later takes its columns of the result.
class Projections {
public:
    struct Columns {
        int first;
        int count;
        Tensor of(Tensor projected) const { return projected.graph->slice(projected, first, count); }
    };

    Columns add(Linear layer);
    int width() const { return channels_; }
    Tensor operator()(Tensor x) const;

private:
    std::vector<Linear> layers_;
    int channels_ = 0;
};

/// Two normalised convolutions beside a shortcut, as the UNet and the VAE have them.
class ResidualBlock {
public:
    ResidualBlock(const Parameters& parameters, int in, int out, const GroupNorm::Options& norm);
    /// time: [batch, out], already projected; absent in a VAE.
    Tensor operator()(Tensor x, Tensor time = {}) const;

private:
    GroupNorm norm1_;
    Conv conv1_;
    GroupNorm norm2_;
    Conv conv2_;
    std::optional<Linear> shortcut_;
};

} // namespace tintype::nn
