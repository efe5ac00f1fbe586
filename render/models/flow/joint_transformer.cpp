#include "render/models/flow/joint_transformer.h"

namespace tintype::flow {
namespace {

constexpr float joint_epsilon = 1e-6F;

nn::Linear hushed_linear(nn::Source& source, const char* name, int in, const JointShape& shape) {
    nn::HushedSource hushed(source, {{name, stream_hush}});
    return {nn::Parameters(hushed) / name, in, shape.width, shape.bias};
}

Tensor modulated_norm(Tensor x, Tensor shift, Tensor scale) {
    return layer_norm(x, nullptr, nullptr, joint_epsilon * stream_hush * stream_hush) * scale + shift;
}

/// What every block reads beside the stream.
struct Surroundings {
    Tensor modulation;
    Tensor turns;
    int heads;
};

/// Queries, keys and values side by side, and the first two again, turned to their positions.
struct Projected {
    Projected(const Heads& heads, Tensor x, Tensor turns) : qkv(heads.qkv(x)) {
        const std::array parts = split<3>(qkv);
        q = heads.norm_q.turned(parts[0], turns);
        k = heads.norm_k.turned(parts[1], turns);
    }

    Tensor qkv, q, k;
};

std::pair<Tensor, Tensor> through(const DoubleBlock& block, Tensor picture, Tensor text, const Surroundings& around) {
    const int patches = picture.shape().width, words = text.shape().width;
    const auto of_picture = [&](Tensor both) { return both.graph->tokens(both, 0, patches); };
    const auto of_text = [&](Tensor both) { return both.graph->tokens(both, patches, words); };
    const auto project = [&](const DoubleBlock::Stream& stream, Tensor x, Tensor turns) {
        return Projected(stream.heads, stream.adaptive[0].before(x, around.modulation), turns);
    };
    const auto finish = [&](const DoubleBlock::Stream& stream, Tensor x, Tensor attended) {
        x = stream.adaptive[0].after(stream.out(attended), x, around.modulation);
        const Tensor hidden = stream.widen(stream.adaptive[1].before(x, around.modulation));
        return stream.adaptive[1].after(stream.narrow(hidden), x, around.modulation);
    };

    const Projected a = project(block.picture, picture, of_picture(around.turns));
    const Projected b = project(block.text, text, of_text(around.turns));
    const Tensor attended =
        attention(join_tokens(a.q, b.q), join_tokens(a.k, b.k), split<3>(join_tokens(a.qkv, b.qkv))[2], around.heads);
    return {finish(block.picture, picture, of_picture(attended)), finish(block.text, text, of_text(attended))};
}

Tensor through(const SingleBlock& block, Tensor x, const Surroundings& around) {
    const Tensor normed = block.adaptive.before(x, around.modulation);
    const Projected p(block.heads, normed, around.turns);
    const Tensor attended = attention(p.q, p.k, split<3>(p.qkv)[2], around.heads);
    return block.adaptive.after(block.out(concatenate(attended, block.widen(normed))), x, around.modulation);
}

} // namespace

Tensor Adaptive::before(Tensor x, Tensor modulation) const {
    return modulated_norm(x, shift.of(modulation), scale.of(modulation));
}

Tensor Widening::operator()(Tensor x) const {
    if (!gated)
        return activate(linear(x), activation);
    const auto [value, gate] = split<2>(linear(x));
    return value * activate(gate, activation);
}

Heads Heads::of(const nn::Parameters& p, const JointShape& shape) {
    const int head = shape.rotary.head_size();
    return {{{p / "to_q", p / "to_k", p / "to_v"}, shape.width, shape.width, shape.bias},
            {p / "norm_q", head, joint_epsilon},
            {p / "norm_k", head, joint_epsilon}};
}

Heads Heads::of_text(const nn::Parameters& p, const JointShape& shape) {
    const int head = shape.rotary.head_size();
    return {{{p / "add_q_proj", p / "add_k_proj", p / "add_v_proj"}, shape.width, shape.width, shape.bias},
            {p / "norm_added_q", head, joint_epsilon},
            {p / "norm_added_k", head, joint_epsilon}};
}

JointTransformer::JointTransformer(nn::Source& source, const JointShape& shape, const Fittings& fittings)
    : shape_(shape), fittings_(fittings),
      patches_in_(hushed_linear(source, "x_embedder", fittings.patch_width(), shape)),
      text_in_(hushed_linear(source, "context_embedder", fittings.text_width, shape)),
      patches_out_(nn::Parameters(source) / "proj_out", shape.width, fittings.patch_width(), shape.bias) {
    const nn::Parameters p = nn::Parameters(source) / "norm_out";
    last_ = modulation_.add({{p / "shift", p / "scale"}, shape.width, shape.width, shape.bias},
                            {Modulation::shift, Modulation::scale});
}

Tensor JointTransformer::embed_text(FedGraph& graph, const Text& text) const {
    return text_in_(graph.given(text.states, fittings_.text_width));
}

Tensor JointTransformer::operator()(const Step& step) const {
    std::vector<Position> positions = step.grid.positions();
    constexpr int between_pictures = 10; // Along the first axis.
    for (int place = 0; const Grid& reference : step.references)
        std::ranges::copy(reference.positions(place += between_pictures), std::back_inserter(positions));
    for (int token = 0; token < step.text.shape().width; ++token)
        positions.push_back(text_position(token));
    const Rotary& rotary = shape_.rotary;
    const Surroundings around{
        step.modulation, step.graph.given(rotary.turns(positions), rotary.head_size(), DType::f32), shape_.heads()};

    Tensor picture = patches_in_(step.patches), text = step.text;
    for (const DoubleBlock& block : double_blocks_)
        std::tie(picture, text) = through(block, picture, text, around);
    Tensor x = join_tokens(picture, text);
    for (const SingleBlock& block : single_blocks_)
        x = through(block, x, around);
    picture = step.graph.tokens(x, 0, step.grid.tokens());
    return patches_out_(modulated_norm(picture, last_[0].of(step.modulation), last_[1].of(step.modulation)));
}

} // namespace tintype::flow
