#include "render/graph/fuse.h"
#include "render/graph/operations.h"
#include "render/plan/residency.h"

#include <QTest>
#include <rapidcheck.h>

#include <cmath>
#include <random>

using namespace tintype;

namespace {

using Values = std::vector<float>;

Values random_values(std::size_t count, float bound, std::mt19937& random) {
    Values values(count);
    std::ranges::generate(values, [&] { return std::uniform_real_distribution(-bound, bound)(random); });
    return values;
}

WeightPtr weight_of(WeightKind kind, int rows, int cols, const Values& values) {
    const auto owner = std::make_shared<Values>(values);
    const auto stored_cols = static_cast<std::int64_t>(values.size()) / rows;
    return std::make_shared<Weight>(
        Weight{kind, rows, cols, {{DType::f32, rows, stored_cols, std::as_bytes(std::span(*owner)), owner}}});
}

WeightPtr zeros(WeightKind kind, int rows, int cols = 1) {
    return weight_of(kind, rows, cols,
                     Values(static_cast<std::size_t>(rows * cols) * (kind == WeightKind::filter ? 9 : 1)));
}

std::string op_names(const Graph& graph) {
    std::string names;
    for (const Graph::Node& node : fused_nodes(graph))
        names.append(name_of(node.params)).append(" ");
    return names;
}

/// A random network of linear layers, arithmetic, slices and concatenations, computed twice: in a graph, and at once
/// by plain loops.
class RandomNetwork {
public:
    static constexpr int rows = 3;

    struct Pair {
        Tensor tensor;
        Values values;
        int width() const { return tensor.shape().channels; }
        float at(int row, int col) const {
            return values.at(static_cast<std::size_t>(row) * values.size() / rows + static_cast<std::size_t>(col));
        }
    };

    RandomNetwork(Graph& graph, unsigned seed) : random_(seed) {
        pairs.push_back({graph.input({1, 1, rows, 16}), random_values(std::size_t{rows} * 16, 1, random_)});
        while (pairs.size() < 24)
            grow();
    }

    std::vector<Pair> pairs;

private:
    template <class Element>
    Pair add(Tensor tensor, Element element) {
        Pair pair{tensor, {}};
        for (int row = 0; row < rows; ++row)
            for (int col = 0; col < pair.width(); ++col)
                pair.values.push_back(element(row, col));
        return pairs.emplace_back(pair);
    }

    Pair add_linear(const Pair& x, int width) {
        const Values matrix = random_values(static_cast<std::size_t>(width) * x.values.size() / rows, 0.3F, random_);
        return add(linear(x.tensor, weight_of(WeightKind::matrix, width, x.width(), matrix), nullptr),
                   [&](int row, int col) {
                       float sum = 0;
                       for (int i = 0, at = col * x.width(); i < x.width(); ++i, ++at)
                           sum += x.at(row, i) * matrix[static_cast<std::size_t>(at)];
                       return sum;
                   });
    }

    Pair add_silu(const Pair& x) {
        return add(silu(x.tensor), [&](int r, int c) { return x.at(r, c) / (1 + std::exp(-x.at(r, c))); });
    }

    Pair add_slice(const Pair& x, int first, int width) {
        return add(x.tensor.graph->slice(x.tensor, first, width), [&](int r, int c) { return x.at(r, first + c); });
    }

    // Mostly on the newest value, which makes chains that fuse; at times on older ones, which must stop a fusion.
    void grow() {
        const Pair a = random_() % 4 != 0 ? pairs.back() : pairs[random_() % pairs.size()];
        const Pair b = pairs[random_() % pairs.size()];
        const auto choice = random_() % 6;
        if (choice == 0) {
            add_silu(a);
        } else if (choice <= 2 && a.width() == b.width()) {
            add(a.tensor + b.tensor, [&](int r, int c) { return a.at(r, c) + b.at(r, c); });
        } else if (choice == 3 && a.width() + b.width() <= 48) {
            add(concatenate(a.tensor, b.tensor),
                [&](int r, int c) { return c < a.width() ? a.at(r, c) : b.at(r, c - a.width()); });
        } else if (choice == 4) {
            const Pair both = add_linear(a, 32);
            const Pair value = add_slice(both, 0, 16);
            const Pair gate = add_silu(add_slice(both, 16, 16));
            add(value.tensor * gate.tensor, [&](int r, int c) { return value.at(r, c) * gate.at(r, c); });
        } else {
            add_linear(a, 16);
        }
    }

    std::mt19937 random_;
};

} // namespace

class GraphTest : public QObject {
    Q_OBJECT

private slots:
    static void fusesAResidualBlock() {
        Graph graph(DType::f32);
        const Tensor x = graph.input({2, 4, 4, 8});
        const WeightPtr vector = zeros(WeightKind::vector, 8);
        const auto half = [&](Tensor t) {
            return conv2d(silu(group_norm(t, 2, vector, vector, 1e-5F)), zeros(WeightKind::filter, 8, 8), vector);
        };
        graph.output(half(half(x) + graph.input({2, 1, 1, 8})) + x);
        QCOMPARE(op_names(graph), "group_statistics group_norm conv2d group_statistics group_norm conv2d ");
    }

    static void fusesAGateAndConcatenatesWithoutCopies() {
        Graph graph(DType::f32);
        const Tensor x = graph.input({1, 1, 5, 8});
        const auto [value, gate] = split<2>(linear(x, zeros(WeightKind::matrix, 16, 8), nullptr));
        graph.output(concatenate(value * gelu(gate) + x, silu(linear(x, zeros(WeightKind::matrix, 8, 8), nullptr))));
        QCOMPARE(op_names(graph), "linear linear ");
    }

    static void namesTheOpAndShapeThatDoNotFit() {
        Graph graph(DType::f32);
        try {
            linear(graph.input({1, 2, 3, 8}), zeros(WeightKind::matrix, 8, 16), nullptr);
            QFAIL("The shapes were accepted.");
        } catch (const Error& error) {
            QCOMPARE(error.what(), "linear: a weight of 8 by 16 does not fit [1, 2, 3, 8].");
        }
    }

    static void arenaKeepsLiveTensorsApart() {
        QVERIFY(rc::check([] {
            const auto limit = *rc::gen::element<std::uint64_t>(8192, 1 << 20);
            std::vector<Lifetime> lifetimes(*rc::gen::inRange<std::size_t>(0, 40));
            for (Lifetime& lifetime : lifetimes) {
                const auto first = *rc::gen::inRange<std::size_t>(0, 20);
                lifetime = {*rc::gen::inRange<std::uint64_t>(1, 8193), first,
                            first + *rc::gen::inRange<std::size_t>(0, 8)};
            }
            const ArenaLayout layout = plan_arena(lifetimes, limit);
            for (std::size_t i = 0; i < lifetimes.size(); ++i) {
                const auto [block, offset] = layout.positions.at(i);
                RC_ASSERT(offset % buffer_alignment == 0U);
                RC_ASSERT(offset + lifetimes[i].bytes <= layout.block_bytes.at(block));
                RC_ASSERT(layout.block_bytes[block] <= limit);
                for (std::size_t j = 0; j < i; ++j) {
                    const auto [other_block, other] = layout.positions[j];
                    const bool apart_in_time =
                        lifetimes[i].last < lifetimes[j].first || lifetimes[j].last < lifetimes[i].first;
                    const bool apart_in_memory = block != other_block || offset + lifetimes[i].bytes <= other ||
                                                 other + lifetimes[j].bytes <= offset;
                    RC_ASSERT(apart_in_time || apart_in_memory);
                }
            }
        }));
    }

    static void arenaReusesMemoryAlongAChain() {
        std::vector<Lifetime> chain(10);
        for (std::size_t i = 0; i < chain.size(); ++i)
            chain[i] = {1024, i, i + 1};
        QCOMPARE(plan_arena(chain, 1 << 20).bytes(), 2048U);
        QVERIFY_THROWS_EXCEPTION(Error, plan_arena(chain, 512));
    }

    static void plansComputeWhatPlainLoopsDo() {
        const Backend backend("cpu");
        Device device(backend, 0, backend.devices().front().tier_count - 1);
        QVERIFY(rc::check([&](unsigned seed, bool streamed) {
            Graph graph(DType::f32);
            const RandomNetwork network(graph, seed);
            const std::array outputs{network.pairs.back(), network.pairs[seed % network.pairs.size()]};
            for (const RandomNetwork::Pair& output : outputs)
                graph.output(output.tensor);

            const Array input(device, network.pairs.front().tensor.shape(), DType::f32);
            input.write(network.pairs.front().values);
            Executable executable =
                Residency(device, {.stream_denoiser = streamed}).load(Stage::denoiser, graph, {input});
            executable.run();
            executable.run();
            for (std::size_t i = 0; i < outputs.size(); ++i)
                RC_ASSERT(
                    std::ranges::equal(executable.output(i).read(), outputs.at(i).values, [](float got, float wanted) {
                        return std::abs(got - wanted) <= 1e-4F * (1 + std::abs(wanted));
                    }));
        }));
    }

    static void evictsOtherStagesAndThenStreams() {
        constexpr int width = 256;
        Device device(Backend("cpu"), 0);
        const std::uint64_t layer = device.weight_bytes(WeightKind::matrix, width, width);
        const Array input(device, {1, 1, 1, width}, device.tier().activations);
        input.write(Values(width, 1));
        Residency residency(device, {.limit = 40 * layer + device.limits().overhead_bytes});
        const auto run = [&](Stage stage, int layers) {
            Graph graph(input.dtype());
            Tensor x = graph.input(input.shape());
            for (int i = 0; i < layers; ++i)
                x = linear(
                    x, weight_of(WeightKind::matrix, width, width, Values(std::size_t{width} * width, 1.0F / width)),
                    nullptr);
            graph.output(x);
            return residency.evaluate(stage, graph, {input}).read();
        };

        run(Stage::text_encoder, 10);
        run(Stage::decoder, 14);
        QCOMPARE(residency.resident_bytes(Stage::text_encoder), 10 * layer);

        run(Stage::conditioning, 18);
        QCOMPARE_LT(residency.resident_bytes(Stage::text_encoder), 10 * layer);
        QCOMPARE(residency.resident_bytes(Stage::conditioning), 18 * layer);
        QCOMPARE(residency.resident_bytes(Stage::decoder), 14 * layer);

        QCOMPARE(run(Stage::denoiser, 64), Values(width, 1));
        QCOMPARE(residency.resident_bytes(Stage::decoder), 0U);
        QVERIFY(residency.resident_bytes(Stage::denoiser) >= 16 * layer);
        QVERIFY(device.peak_bytes() <= 40 * layer);
    }
};

QTEST_APPLESS_MAIN(GraphTest)
#include "graph_test.moc"
