#include "render/check/case.h"
#include "render/graph/operations.h"
#include "render/plan/bands.h"

#include <QTest>
#include <rapidcheck.h>

#include <cmath>
#include <random>

using namespace tintype;

namespace {

using Floats = std::vector<float>;
using Stored = Weight::Values;
using Product = Weight::Patch::Product;
using enum DType;

constexpr int width = 64;

/// At an odd address, as in a file.
Stored store(DType dtype, std::int64_t rows, std::int64_t cols, std::span<const std::byte> bytes) {
    const auto owner = std::make_shared<std::vector<std::byte>>(bytes.size() + 1);
    std::ranges::copy(bytes, owner->begin() + 1);
    return {dtype, rows, cols, std::span(*owner).subspan(1), owner};
}

Stored store(std::int64_t rows, std::int64_t cols, const Floats& values) {
    return store(f32, rows, cols, std::as_bytes(std::span(values)));
}

/// Seeded values in any dtype, from the op table's generator.
class Seeded {
public:
    Stored operator()(DType dtype, std::int64_t rows, std::int64_t cols, double deviation = 0.1, double mean = 0) {
        const check::Operand values{.rows = rows, .cols = cols, .deviation = deviation, .mean = mean, .stored = dtype};
        const check::Problem problem({std::to_string(++count_), Copy{}, rows, cols, {values}}, f32);
        return store(dtype, rows, cols, problem.parts[0].at(0).bytes);
    }

private:
    int count_ = 0;
};

check::Matrix matrix_of(const Stored& stored) {
    Floats values(stored.rows * stored.cols);
    decode(stored.dtype, stored.bytes.data(), values);
    check::Matrix matrix(stored.rows, stored.cols);
    std::ranges::copy(values, matrix.values.begin());
    return matrix;
}

/// What weight.h says of a part, by the op table's loops in f64.
Stored worked_out(const Weight::Part& part) {
    check::Matrix w = matrix_of(part);
    if (part.scale) {
        const check::Matrix scale = matrix_of(*part.scale);
        for (std::int64_t i = 0; i < std::ssize(w.values); ++i)
            w.values[i] *= scale(i / w.cols % scale.rows, 0);
    }
    for (const Weight::Patch& patch : part.patches) {
        check::Inputs in{w};
        std::ranges::transform(patch.factors, in.begin() + 1, matrix_of);
        check::Matrix full = check::reference(PatchPart{patch.product, patch.scale}, in, w.rows, w.cols);
        if (patch.magnitude)
            full = check::reference(RescalePart{patch.magnitude->rows > 1}, {w, full, matrix_of(*patch.magnitude)},
                                    w.rows, w.cols);
        for (std::size_t i = 0; i < w.values.size(); ++i)
            w.values[i] += patch.strength * (full.values[i] - w.values[i]);
    }
    return store(w.rows, w.cols, Floats(w.values.begin(), w.values.end()));
}

/// A weight of every kind, in every form that a part can take.
std::vector<Weight> varied_weights() {
    Seeded seeded;
    const auto lora = [&](std::int64_t rows, std::int64_t cols, std::optional<Stored> magnitude = {}) {
        return Weight::Patch{Product::low_rank,
                             {seeded(f16, rows, 3, 0.3), seeded(bf16, 3, cols, 0.3)},
                             0.5F,
                             0.8F,
                             std::move(magnitude)};
    };
    const Weight::Patch loha{
        Product::hadamard,
        {seeded(f32, 32, 2, 0.5), seeded(f16, 2, width, 0.5), seeded(f8_e4m3, 32, 2, 0.5), seeded(f16, 2, width, 0.5)},
        1,
        -0.6F};
    const Weight::Patch lokr{Product::kronecker, {seeded(f16, 4, 8, 0.2), seeded(f16, 16, 72, 0.2)}};
    const Weight::Patch difference{Product::whole, {seeded(f16, width, 1)}, 1, 0.5F};
    return {
        {WeightKind::table, 12, width, {{seeded(q8_0, 12, width, 1), {}, {lora(12, width)}}}},
        {WeightKind::matrix,
         width,
         width,
         {{seeded(q4_k, 32, width), {}, {loha, lora(32, width, seeded(f16, 32, 1, 0.1, 1))}},
          {seeded(f8_e4m3, 16, width, 50), store(1, 1, {0.002F})},
          {seeded(f8_e5m2, 16, width, 50), seeded(f32, 16, 1, 0.0002, 0.002)}}},
        {WeightKind::vector, width, 1, {{seeded(f32, width, 1), {}, {difference}}}},
        {WeightKind::filter,
         width,
         width,
         {{seeded(q5_1, width, 576, 0.03), {}, {lokr, lora(width, 576, seeded(f32, 1, width, 0.1, 1))}}}},
        {WeightKind::matrix, width, width, {{seeded(q4_0, width, 60)}}},
        {WeightKind::matrix, width, width, {{seeded(q6_k, width, width)}}},
    };
}

template <class Change>
std::vector<Weight> with_parts(std::vector<Weight> weights, const Change& change) {
    for (Weight& weight : weights)
        for (Weight::Part& part : weight.parts)
            change(part);
    return weights;
}

/// Runs a network of the weights above twice, so that what the first run leaves behind would show.
Floats run(Residency& residency, const std::vector<Weight>& weights) {
    const auto weight = [&](std::size_t i) { return std::make_shared<const Weight>(weights.at(i)); };
    const Array indices(residency.device(), {1, 3, 4, 1}, i32);
    indices.write(std::vector<std::int32_t>{3, 1, 4, 11, 5, 9, 2, 6, 0, 7, 8, 10});
    Graph graph(residency.activations(Stage::denoiser));
    const Tensor x = graph.add(Gather{}, indices.shape().with_channels(width),
                               {graph.weight(weight(0)), graph.input(indices.shape(), i32)});
    graph.output(linear(linear(conv2d(linear(x, weight(1), weight(2)), weight(3), nullptr), weight(4), nullptr),
                        weight(5), nullptr));
    Executable executable = residency.load(Stage::denoiser, graph, {indices});
    executable.run();
    executable.run();
    return executable.output().read();
}

double relative_error(const Floats& found, const Floats& expected) {
    double errors = 0;
    double squares = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        errors += std::pow(found.at(i) - expected[i], 2);
        squares += std::pow(expected[i], 2);
    }
    return std::sqrt(errors / squares);
}

/// So many layers of the same values, each a weight of its own.
struct Chain : Graph {
    Chain(const Array& first, const Stored& values, int layers) : Graph(first.dtype()) {
        Tensor x = input(first.shape());
        for (int i = 0; i < layers; ++i)
            x = linear(x, std::make_shared<Weight>(Weight{WeightKind::matrix, values.rows, values.cols, {{values}}}),
                       nullptr);
        output(x);
    }
};

Array ones(Device& device, int rows, int channels) {
    Array array(device, {1, rows, 1, channels}, device.tier().activations);
    array.write(Floats(static_cast<std::size_t>(rows) * channels, 1));
    return array;
}

/// A row for each tier of each backend's first device, and one for the wide type.
void add_devices(bool every_tier) {
    QTest::addColumn<QString>("backend");
    QTest::addColumn<std::size_t>("tier");
    QTest::addColumn<bool>("wide");
    for (const char* name : {"cpu", "cuda", "vulkan"}) {
        std::vector<DeviceInfo> devices;
        try {
            devices = Backend(name).devices();
        } catch (const Error& error) {
            qInfo() << error.what();
        }
        const std::size_t tiers = devices.empty() ? 0 : devices[0].tier_count;
        for (std::size_t tier = 0; tier < (every_tier ? tiers : std::min<std::size_t>(tiers, 1)); ++tier)
            QTest::addRow("%s %zu", name, tier) << name << tier << false;
        if (every_tier && tiers > 0 && devices[0].tiers[0].wide)
            QTest::addRow("%s wide", name) << name << std::size_t{0} << true;
    }
}

#define OPEN_DEVICE(device)                                                                                            \
    QFETCH(QString, backend);                                                                                          \
    QFETCH(std::size_t, tier);                                                                                         \
    Device device(Backend(backend.toStdString()), 0, tier)

} // namespace

class PreparationTest : public QObject {
    Q_OBJECT

    std::vector<Weight> weights_ = varied_weights();

    static Floats output_of(Device& device, const std::vector<Weight>& weights, const MemoryPolicy& policy = {}) {
        QFETCH(bool, wide);
        Residency residency(device, policy);
        residency.set_wide(Stage::denoiser, wide);
        return run(residency, weights);
    }

private slots:
    static void scalesAndPatchesMatchPlainLoops_data() { add_devices(true); }
    void scalesAndPatchesMatchPlainLoops() const {
        OPEN_DEVICE(device);
        const Floats expected =
            output_of(device, with_parts(weights_, [](Weight::Part& part) { part = {worked_out(part)}; }));
        // Both are rounded once, so few weights differ at all; one that does may move a rounding of each activation.
        QFETCH(bool, wide);
        const DType dtype = wide ? bf16 : device.tier().activations;
        const double tolerance = dtype == f32 ? 1e-5 : dtype == f16 ? 0x1p-10 : 0x1p-7;
        QCOMPARE_LE(relative_error(output_of(device, weights_), expected), tolerance);

        for (std::size_t i = 0; i < 4; ++i) {
            std::vector<Weight> lacking = weights_;
            lacking[i].parts[0].patches.pop_back();
            QCOMPARE_GT(relative_error(output_of(device, lacking), expected), 2 * tolerance);
        }
    }

    static void preparedStoredAndStreamedGiveTheSameBits_data() { add_devices(true); }
    void preparedStoredAndStreamedGiveTheSameBits() const {
        OPEN_DEVICE(device);
        const std::vector<Weight> decoded = with_parts(weights_, [](Weight::Part& part) {
            Stored& values = part;
            values = worked_out({values});
        });
        const Floats prepared = output_of(device, decoded);
        QVERIFY(std::ranges::all_of(prepared, [](float value) { return std::isfinite(value); }));
        QVERIFY(output_of(device, weights_) == prepared);
        QVERIFY(output_of(device, weights_, {.stream_denoiser = true}) == prepared);
    }

    static void quantisedWeightsTakeFarLessMemory_data() { add_devices(false); }
    static void quantisedWeightsTakeFarLessMemory() {
        OPEN_DEVICE(device);
        constexpr int side = 256;
        constexpr int layers = 40;
        const Array input = ones(device, 1, side);
        const auto run_with = [&](const Stored& values, std::uint64_t limit = 0) {
            Residency residency(device, {limit});
            Executable executable = residency.load(Stage::denoiser, Chain(input, values, layers), {input});
            executable.run();
            return std::tuple(executable.output().read(), device.allocated_bytes(),
                              residency.resident_bytes(Stage::denoiser));
        };
        const Stored q4 = Seeded()(q4_0, side, side, 0.06);
        const auto [expected, full_bytes, full_resident] = run_with(worked_out({q4}));
        const auto [found, bytes, resident] = run_with(q4);
        QVERIFY(std::isnormal(expected[0]));
        QVERIFY(found == expected);
        QCOMPARE(resident, layers * q4.bytes.size());
        QCOMPARE_LT(bytes, full_bytes * 2 / 5);

        const std::uint64_t room = bytes - resident / 3;
        const auto [squeezed, squeezed_bytes, kept] = run_with(q4, room + device.limits().overhead_bytes);
        QVERIFY(squeezed == expected);
        QCOMPARE_LE(squeezed_bytes, room);
        QVERIFY(kept > resident / 4 && kept < resident);
    }

    static void quantisedWeightsServeEveryBand() {
        Device device(Backend("cpu"), 0);
        Residency residency(device);
        const Array input = ones(device, 6, width);
        const Stored q4 = Seeded()(q4_k, width, width);
        const Chain chain(input, q4, 3);
        const Floats banded =
            evaluate_in_bands(residency, Stage::decoder, chain, input, least_band_bytes(chain)).read();
        QCOMPARE(residency.resident_bytes(Stage::decoder), 3 * q4.bytes.size());
        QCOMPARE_LE(relative_error(banded, residency.evaluate(Stage::decoder, chain, {input}).read()), 1e-6);
    }

    // In f32 it is more than some Vulkan drivers bind at once, and in f16 more than is sent at once.
    static void patchesAllOfALargeWeight_data() { add_devices(false); }
    static void patchesAllOfALargeWeight() {
        OPEN_DEVICE(device);
        constexpr int rows = 33'000;
        constexpr int cols = 1024;
        std::vector<std::byte> bytes(std::size_t{rows} * cols); // In E5M2, these are 1, 2, 4 and 8 in turn.
        Floats column(rows);
        for (int row = 0; row < rows; ++row) {
            std::fill_n(&bytes[std::size_t{cols} * row], cols, static_cast<std::byte>(0x3c + row % 4 * 4));
            column[row] = std::floor(static_cast<float>(row) / 200);
        }
        const Weight::Patch patch{Product::kronecker, {store(rows, 1, column), store(1, cols, Floats(cols, 1))}};
        const auto table = std::make_shared<Weight>(
            Weight{WeightKind::table, rows, cols, {{store(f8_e5m2, rows, cols, bytes), {}, {patch}}}});

        const std::vector<std::int32_t> picks{1, rows / 2 + 302, rows - 1};
        const Array indices(device, {1, 1, 3, 1}, i32);
        indices.write(picks);
        Graph graph(device.tier().activations);
        graph.output(graph.add(Gather{}, {1, 1, 3, cols}, {graph.weight(table), graph.input(indices.shape(), i32)}));
        const Floats found = Residency(device).evaluate(Stage::denoiser, graph, {indices}).read();
        for (std::size_t i = 0; i < found.size(); ++i)
            QCOMPARE(found[i], static_cast<float>(1 << picks[i / cols] % 4) + column[picks[i / cols]]);
    }

    void refusesAPatchOfAnotherShape() const {
        Device device(Backend("cpu"), 0);
        Residency residency(device);
        std::vector<Weight> weights = weights_;
        std::ranges::reverse(weights[0].parts[0].patches[0].factors);
        try {
            run(residency, weights);
            QFAIL("The patch was accepted.");
        } catch (const Error& error) {
            QCOMPARE(error.what(), "prepare_weight: a patch's factors do not fit 12 by 64 values of Q8_0.");
        }
    }

    // In proportion to SDXL in 6 GiB, where evicting the smallest stages first would evict them all.
    static void evictsNoMoreThanItMust() {
        constexpr int side = 256;
        const Backend cpu("cpu");
        Device device(cpu, 0, cpu.devices()[0].tier_count - 1); // In f32, the upload's slots take four layers.
        const std::uint64_t layer = device.weight_bytes(WeightKind::matrix, side, side);
        const Array input = ones(device, 1, side);
        const Stored values = Seeded()(f32, side, side, 0.06);
        Residency residency(device, {.limit = 63 * layer + device.limits().overhead_bytes});
        for (const auto& [stage, layers] :
             {std::pair(Stage::text_encoder, 15), {Stage::conditioning, 7}, {Stage::decoder, 1}, {Stage::denoiser, 45}})
            residency.evaluate(stage, Chain(input, values, layers), {input});
        QCOMPARE(residency.resident_bytes(Stage::text_encoder), 3 * layer); // Its first block.
        QCOMPARE(residency.resident_bytes(Stage::conditioning), 7 * layer);
        QCOMPARE(residency.resident_bytes(Stage::decoder), layer);
        QCOMPARE(residency.resident_bytes(Stage::denoiser), 45 * layer);
    }

    static void courierDeliversEveryByte() {
        Device device(Backend("cpu"), 0);
        std::vector<std::byte> source(3 << 20);
        std::ranges::generate(source, [random = std::mt19937()]() mutable { return static_cast<std::byte>(random()); });
        QVERIFY(rc::check([&] {
            const std::uint64_t largest = *rc::gen::weightedElement<std::uint64_t>({{9, 2000}, {1, source.size()}});
            const auto any_bytes = rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(1, largest));
            std::vector<Transfer> transfers(*rc::gen::inRange<std::size_t>(1, 6));
            std::uint64_t end = 0;
            for (Transfer& transfer : transfers) {
                transfer = {{.bytes = std::span(source).last(*any_bytes)}, end + *rc::gen::inRange(0, 600)};
                end = transfer.offset + transfer.values.bytes.size();
            }
            const Memory memory = device.allocate(end);
            Courier courier(device);
            courier.reserve(2 * *any_bytes);
            courier.send(transfers, memory, Courier::Reuse::once, {});
            device.finish();
            for (const auto& [values, offset] : transfers) {
                std::vector<std::byte> arrived(values.bytes.size());
                device.read(memory.at(offset), arrived);
                RC_ASSERT(std::ranges::equal(arrived, values.bytes));
            }
        }));
    }
};

QTEST_APPLESS_MAIN(PreparationTest)
#include "preparation_test.moc"
