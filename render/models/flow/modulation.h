#pragma once

#include "render/nn/layers.h"
#include "render/plan/fed_graph.h"

namespace tintype::flow {

using Columns = nn::Projections::Columns;

/// The layers from all over a transformer that turn the noise level into shifts, scales and gates. In FLUX.1 they are a
/// quarter of the weights. They run once for a whole schedule, and each step gets its row of the result.
class Modulation {
public:
    /// What a run of a layer's outputs becomes: factor * y + offset, where y may first be bounded by tanh.
    struct Use {
        float factor = 1;
        float offset = 0;
        bool bounded = false;
    };
    static constexpr Use shift{1, 0, false}, scale{1, 1, false};

    /// The layer's outputs are equal runs, one for each use. It reads the embedding, after that activation.
    template <std::size_t Count>
    std::array<Columns, Count> add(nn::Linear layer, const Use (&uses)[Count], Activation before = Activation::silu) {
        const int count = layer.out_channels() / static_cast<int>(Count);
        layers_.emplace_back(std::move(layer), before);
        std::array<Columns, Count> columns{};
        for (std::size_t i = 0; i < Count; ++i) {
            columns[i] = {width(), count};
            runs_.emplace_back(columns[i], uses[i]);
        }
        return columns;
    }

    int width() const { return runs_.empty() ? 0 : runs_.back().first.first + runs_.back().first.count; }
    /// The layers' outputs side by side, before their uses.
    Tensor operator()(Tensor embedding) const;
    /// Applies the uses to one row of them.
    void finish(std::span<float> row) const;

private:
    std::vector<std::pair<nn::Linear, Activation>> layers_;
    std::vector<std::pair<Columns, Use>> runs_;
};

/// Embeds a number, through its sinusoid, or a vector.
class Embedder {
public:
    static constexpr int sinusoid_width = 256;

    Embedder(nn::Linear first, nn::Linear second) : first_(std::move(first)), second_(std::move(second)) {}
    /// As diffusers names its layers.
    Embedder(const nn::Parameters& p, int in, int width, nn::Bias bias)
        : Embedder({p / "linear_1", in, width, bias}, {p / "linear_2", width, width, bias}) {}

    Tensor operator()(Tensor x) const { return second_(silu(first_(x))); }
    /// A row for each number. These networks count in thousandths.
    Tensor operator()(FedGraph& graph, std::span<const double> numbers) const;

private:
    nn::Linear first_, second_;
};

} // namespace tintype::flow
