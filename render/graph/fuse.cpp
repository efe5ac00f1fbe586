#include "render/graph/fuse.h"

#include <algorithm>
#include <tuple>

namespace tintype {
namespace {

using Node = Graph::Node;
using Combine = Elementwise::Combine;

Activation* activation_of(Node& node) {
    return std::visit(
        [](auto& op) -> Activation* {
            if constexpr (requires { op.activation; })
                return &op.activation;
            else
                return nullptr;
        },
        node.params);
}

/// The input that an op adds last of all, if it has such a one.
ValueId* addend_of(Node& node) {
    if (std::holds_alternative<Linear>(node.params))
        return &node.in[Linear::residual];
    if (std::holds_alternative<Conv2d>(node.params))
        return &node.in[Conv2d::residual];
    return std::holds_alternative<RowNorm>(node.params) ? &node.in[RowNorm::addend] : nullptr;
}

/// The input by which it multiplies just before that.
ValueId* factors_of(Node& node) {
    if (const auto* product = std::get_if<Linear>(&node.params))
        return product->gated ? nullptr : &node.in[Linear::factors];
    return std::holds_alternative<RowNorm>(node.params) ? &node.in[RowNorm::factors] : nullptr;
}

/// Whether an op already does something that comes after its activation.
bool has_ending(Node& node) {
    return std::ranges::any_of(std::array{addend_of(node), factors_of(node)},
                               [](const ValueId* input) { return input != nullptr && *input != no_value; });
}

/// Visits the nodes in order. A fused op takes the place of the last node that it absorbs, where all its inputs exist.
class Fuser {
public:
    explicit Fuser(const Graph& graph)
        : graph_(graph), nodes_(graph.nodes()), reads_(graph.values().size()), producers_(graph.values().size()) {
        for (Node& node : nodes_) {
            producers_[static_cast<std::size_t>(node.out)] = &node;
            for (const ValueId input : node.in)
                if (input != no_value)
                    ++reads_[static_cast<std::size_t>(graph.root(input).id)];
        }
    }

    std::vector<Node> run() && {
        for (Node& node : nodes_) {
            const auto* op = std::get_if<Elementwise>(&node.params);
            if (op == nullptr)
                continue;
            const ValueId a = node.in[Elementwise::a];
            const ValueId b = node.in[Elementwise::b];
            if (op->combine == Combine::none)
                fuse_activation(node, a, op->activation);
            else if (op->combine == Combine::multiply)
                std::ignore = fuse_gate(node, a, b) || fuse_gate(node, b, a) || fuse_factors(node, a, b);
            else if (graph_.value(a).shape != graph_.value(b).shape)
                fuse_sample_bias(node, a, b);
            else
                std::ignore = fuse_residual(node, a, b) || fuse_residual(node, b, a);
        }
        std::erase_if(nodes_, [](const Node& node) { return node.out == no_value; });
        return std::move(nodes_);
    }

private:
    /// The node that makes a value, if the value can vanish: it is read that often, and by nobody outside.
    Node* private_producer(ValueId id, int reads = 1) {
        const auto index = static_cast<std::size_t>(id);
        const bool can_vanish = graph_.value(id).storage == Graph::Storage::temporary && reads_[index] == reads;
        return can_vanish ? producers_[index] : nullptr;
    }

    static void absorb(Node& producer, Node& consumer) {
        consumer = {producer.params, consumer.out, producer.in};
        producer.out = no_value;
    }

    void fuse_activation(Node& node, ValueId x, Activation activation) {
        Node* producer = private_producer(x);
        Activation* slot = producer != nullptr ? activation_of(*producer) : nullptr;
        if (slot == nullptr || *slot != Activation::none || has_ending(*producer))
            return;
        *slot = activation;
        absorb(*producer, node);
    }

    bool fuse_gate(Node& node, ValueId value, ValueId activated) {
        Node* gate = private_producer(activated);
        const auto* unary = gate != nullptr ? std::get_if<Elementwise>(&gate->params) : nullptr;
        if (unary == nullptr || unary->combine != Combine::none)
            return false;
        const Graph::Root first = graph_.root(value);
        const Graph::Root second = graph_.root(gate->in[Elementwise::a]);
        const int half = graph_.value(value).shape.channels;
        if (first.id != second.id || first.column != 0 || second.column != half ||
            graph_.value(first.id).shape != graph_.value(value).shape.with_channels(2 * half))
            return false;
        Node* producer = private_producer(first.id, 2);
        auto* product = producer != nullptr ? std::get_if<Linear>(&producer->params) : nullptr;
        if (product == nullptr || product->activation != Activation::none || has_ending(*producer))
            return false;
        *product = {unary->activation, true, product->rough};
        gate->out = no_value;
        absorb(*producer, node);
        return true;
    }

    bool is_single_row(ValueId id) const { return graph_.value(id).shape.rows() == 1; }

    bool fuse_factors(Node& node, ValueId x, ValueId factors) {
        Node* producer = private_producer(x);
        ValueId* slot = producer != nullptr ? factors_of(*producer) : nullptr;
        if (slot == nullptr || has_ending(*producer) || !is_single_row(factors))
            return false;
        *slot = factors;
        absorb(*producer, node);
        return true;
    }

    void fuse_sample_bias(Node& node, ValueId x, ValueId bias) {
        Node* producer = private_producer(x);
        if (producer != nullptr && std::holds_alternative<RowNorm>(producer->params) && is_single_row(bias)) {
            fuse_residual(node, x, bias);
            return;
        }
        const auto* conv = producer != nullptr ? std::get_if<Conv2d>(&producer->params) : nullptr;
        if (conv == nullptr || conv->activation != Activation::none || producer->in[Conv2d::sample_bias] != no_value)
            return;
        producer->in[Conv2d::sample_bias] = bias;
        absorb(*producer, node);
    }

    bool fuse_residual(Node& node, ValueId x, ValueId residual) {
        Node* producer = private_producer(x);
        ValueId* slot = producer != nullptr ? addend_of(*producer) : nullptr;
        if (slot == nullptr || *slot != no_value)
            return false;
        *slot = residual;
        absorb(*producer, node);
        return true;
    }

    const Graph& graph_;
    std::vector<Node> nodes_;
    std::vector<int> reads_;       ///< By root value.
    std::vector<Node*> producers_; ///< By value.
};

} // namespace

std::vector<Graph::Node> fused_nodes(const Graph& graph) {
    return Fuser(graph).run();
}

} // namespace tintype
