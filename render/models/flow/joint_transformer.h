#pragma once

#include "render/models/flow/transformer.h"
#include "render/nn/hushed_source.h"

// The blocks of Black Forest Labs' transformers. Picture and text attend together, at first each with its own weights
// and then with the same ones.

namespace tintype::flow {

/// Their residual stream outgrows f16. It is only ever read through a norm, so all that is added to it is scaled by
/// this.
constexpr float stream_hush = 1.0F / 32;

struct JointShape {
    int width;
    int hidden; ///< Of the feed-forward layers.
    Rotary rotary;
    nn::Bias bias;

    int heads() const { return width / rotary.head_size(); }
};

/// A modulated norm before a layer, and a gate on what that adds to the stream.
struct Adaptive {
    Columns shift, scale, gate;

    Tensor before(Tensor x, Tensor modulation) const;
    Tensor after(Tensor change, Tensor x, Tensor modulation) const { return change * gate.of(modulation) + x; }

    /// From a layer that has those three runs so many times over.
    template <std::size_t Count>
    static std::array<Adaptive, Count> add(Modulation& to, const nn::Parameters& layer, const JointShape& shape) {
        constexpr std::array each{Modulation::shift, Modulation::scale, Modulation::Use{stream_hush}};
        Modulation::Use uses[3 * Count];
        for (std::size_t i = 0; i < 3 * Count; ++i)
            uses[i] = each.at(i % 3);
        const std::array columns = to.add({layer, shape.width, int{3 * Count} * shape.width, shape.bias}, uses);
        std::array<Adaptive, Count> all{};
        for (std::size_t i = 0; i < Count; ++i)
            all[i] = {columns[3 * i], columns[3 * i + 1], columns[3 * i + 2]};
        return all;
    }
};

/// The first half of a feed-forward layer.
struct Widening {
    nn::Linear linear; ///< If it is gated: values, then gates.
    Activation activation;
    bool gated = false;

    Tensor operator()(Tensor x) const;
};

/// The layers that make queries, keys and values, and the norms of their heads.
struct Heads {
    /// Those for the picture, or for both.
    static Heads of(const nn::Parameters& parameters, const JointShape& shape);
    static Heads of_text(const nn::Parameters& parameters, const JointShape& shape);

    nn::Linear qkv;
    nn::RmsNorm norm_q, norm_k;
};

struct DoubleBlock {
    struct Stream {
        Heads heads;
        nn::Linear out;
        Widening widen;
        nn::Linear narrow;
        std::array<Adaptive, 2> adaptive; ///< Of the attention, and of the feed-forward layer.
    };

    Stream picture, text;
};

/// Attention and the feed-forward layer run side by side, and share their last product.
struct SingleBlock {
    Heads heads;
    Widening widen;
    nn::Linear out;
    Adaptive adaptive;
};

/// A family adds the blocks, and says how noise levels are embedded. Its texts are all of one length.
class JointTransformer : public Transformer {
public:
    Fittings fittings() const final { return fittings_; }
    const Modulation& modulation() const final { return modulation_; }
    Tensor embed_text(FedGraph& graph, const Text& text) const final;
    Tensor operator()(const Step& step) const final;

protected:
    JointTransformer(nn::Source& source, const JointShape& shape, const Fittings& fittings);

    Modulation& growing_modulation() { return modulation_; }
    void add(DoubleBlock block) { double_blocks_.push_back(std::move(block)); }
    void add(SingleBlock block) { single_blocks_.push_back(std::move(block)); }

private:
    virtual Position text_position(int token) const = 0;

    JointShape shape_;
    Fittings fittings_;
    Modulation modulation_;
    nn::Linear patches_in_, text_in_, patches_out_;
    std::array<Columns, 2> last_; ///< The shift and the scale of the last norm.
    std::vector<DoubleBlock> double_blocks_;
    std::vector<SingleBlock> single_blocks_;
};

} // namespace tintype::flow
