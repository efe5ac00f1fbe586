#include "render/graph/operations.h"
#include "render/models/sd/unet.h"
#include "render/models/vae/decoder_runner.h"
#include "render/models/vae/kl_decoder.h"
#include "render/pipeline/prompt_cache.h"
#include "render/plan/ring.h"
#include "tests/render/engine/simulated_card.h"

#include <QTest>
#include <rapidcheck.h>

using namespace tintype;
using test::SimulatedCard;

namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t gibibyte = 1 << 30;

/// Weights of any size, which all point at the same untouched pages.
struct Blanks final : nn::Source {
    Weight::Part part(const std::string& /*name*/, std::int64_t rows, std::int64_t cols) override {
        static const std::unique_ptr<void, void (*)(void*)> zeros(std::calloc(160, mebibyte), std::free);
        return {{DType::f16, rows, cols, {static_cast<std::byte*>(zeros.get()), std::size_t(rows * cols * 2)}}};
    }
};

/// Blocks as in Z-Image.
class Transformer {
public:
    Transformer(int depth, int width) : width_(width) {
        Blanks blanks;
        const auto weight = [&](WeightKind kind, int rows, int cols) {
            return nn::Parameters(blanks).weight("weight", kind, rows, cols);
        };
        const int hidden = width / 3 * 8;
        for (int i = 0; i < depth; ++i)
            blocks_.push_back({weight(WeightKind::vector, width, 1), weight(WeightKind::matrix, 3 * width, width),
                               weight(WeightKind::matrix, width, width), weight(WeightKind::matrix, 2 * hidden, width),
                               weight(WeightKind::matrix, width, hidden)});
    }

    std::unique_ptr<Graph> graph(int tokens) const {
        auto graph = std::make_unique<Graph>(DType::f16);
        Tensor x = graph->input({1, 1, tokens, width_});
        for (const auto& [norm, qkv, out, up, down] : blocks_) {
            const auto [q, k, v] = split<3>(linear(rms_norm(x, norm, 1e-5F), qkv, nullptr));
            x = x + linear(attention(q, k, v, width_ / 128), out, nullptr);
            const auto [gate, value] = split<2>(linear(rms_norm(x, nullptr, 1e-5F), up, nullptr));
            x = x + linear(silu(gate) * value, down, nullptr);
        }
        graph->output(x);
        return graph;
    }

    std::uint64_t bytes() const { return blocks_.size() * (24 * width_ * width_ + 2 * width_); }

private:
    int width_;
    std::vector<std::array<WeightPtr, 5>> blocks_;
};

std::unique_ptr<Graph> unet_step(const sd::UNetConfig& config, int side) {
    Blanks blanks;
    const sd::UNet unet(nn::Parameters(blanks), config);
    Graph shapes(DType::f16);
    const auto rows = [&](int count, int width) { return width > 0 ? shapes.input({2, 1, count, width}) : Tensor(); };
    const Shape keys = unet.project_prompt(rows(77, config.context_width)).shape();
    const Shape time = unet.project_time(rows(1, config.base_channels()), {}, rows(1, config.added_width)).shape();
    auto graph = std::make_unique<Graph>(DType::f16);
    graph->output(unet(graph->input({2, side, side, 8}), graph->input(time),
                       {graph->input(keys), graph->input({.batch = 2}, DType::i32)})
                      .prediction);
    return graph;
}

std::shared_ptr<const Graph> published_step(Residency& residency, std::string_view name) {
    Blanks blanks;
    const Settings settings{.prompt = "a fox", .cfg = 1, .width = 1024, .height = 1024};
    return published_model(name, blanks)->passes(residency, settings).back().graph;
}

std::unique_ptr<Graph> decode(int side) {
    Blanks blanks;
    return std::make_unique<vae::DecoderGraph>(vae::KlDecoder(nn::Parameters(blanks), {.latent_scale = 1}), DType::f16,
                                               side, side);
}

Executable load(Residency& residency, Stage stage, const Graph& graph) {
    std::map<int, Array> by_index;
    for (const Graph::Value& value : graph.values())
        if (value.storage == Graph::Storage::input)
            by_index.try_emplace(value.index, residency.device(), value.shape, value.dtype);
    std::vector<Array> inputs;
    inputs.reserve(by_index.size());
    for (const auto& [index, array] : by_index)
        inputs.push_back(array);
    return residency.load(stage, graph, std::move(inputs));
}

MemoryPolicy on_host_of(std::uint64_t total, std::uint64_t limit = 0) {
    return {.limit = limit, .host_memory = [=] { return host::MemorySize{total, total / 4 * 3}; }};
}

/// What a step takes once the ring is in its stride. The host waits for each, and then does a sampler's arithmetic.
struct Stride {
    Stride(SimulatedCard& card, Device& device, Executable& executable) {
        const Event done = device.create_event();
        for (int step = 0; step < 3; ++step) {
            const SimulatedCard before = card;
            executable.run();
            device.record(Queue::compute, done);
            device.wait(done);
            seconds = (card.host_seconds += 0.3e-3) - before.host_seconds;
            compute_seconds = card.busy_seconds[0] - before.busy_seconds[0];
            copy_seconds = static_cast<double>(card.sent_bytes - before.sent_bytes) / card.bus_bytes_per_second;
            copies = card.copies - before.copies;
        }
    }

    double seconds, compute_seconds, copy_seconds;
    int copies;
};

/// A model that only reads prompts, with an encoder of a few blocks.
class Reader final : public Model {
public:
    struct Read final : Prompted {
        Read(std::string prompt, std::uint64_t size) : text(std::move(prompt)), bytes(size) {}
        std::uint64_t host_bytes() const override { return bytes; }
        bool serves(const Settings& settings) const override { return settings.prompt == text; }
        Denoise denoiser(Residency&, const Settings&, std::span<const double>, const std::stop_token&,
                         const Guides&) const override {
            return {};
        }

        std::string text;
        std::uint64_t bytes;
    };

    NoiseLevels noise_levels(const Settings&) const override { throw failure("It draws nothing."); }
    const vae::Decoder& decoder() const override { throw failure("It draws nothing."); }
    std::vector<LoraReport> loras() const override { return {}; }
    bool reads_ahead() const override { return ahead; }

    std::vector<Pass> passes(Residency&, const Settings& settings) const override {
        return {{Stage::text_encoder, encoder.graph(tokens)}, {Stage::denoiser, encoder.graph(tokens), settings.steps}};
    }
    std::unique_ptr<Prompted> prompt(Residency& residency, const Settings& settings,
                                     const std::stop_token& stop) const override {
        return std::move(prompts(residency, {&settings, 1}, stop).front());
    }
    std::vector<std::unique_ptr<Prompted>> prompts(Residency& residency, std::span<const Settings> pictures,
                                                   const std::stop_token&) const override {
        std::vector<std::unique_ptr<Prompted>> all;
        for (const Settings& settings : pictures) {
            if (settings.prompt == "bad")
                throw bad_input("A bad prompt.", {});
            all.push_back(std::make_unique<Read>(settings.prompt, bytes_each));
        }
        load(residency, Stage::text_encoder, *encoder.graph(tokens * static_cast<int>(pictures.size()))).run();
        counts.push_back(pictures.size());
        return all;
    }

    Transformer encoder{4, 384};
    int tokens = 8;
    bool ahead = true;
    std::uint64_t bytes_each = mebibyte;
    mutable std::vector<std::size_t> counts; ///< Of the prompts in each pass.
};

/// Asks for each picture's prompt in turn, on a card where the encoder cannot stay. Gives the bytes that it was sent.
std::uint64_t read_batch(const Reader& model, const std::vector<std::string>& prompts, int steps, bool tell = true) {
    std::vector<Settings> pictures;
    pictures.reserve(prompts.size());
    for (const std::string& prompt : prompts)
        pictures.push_back({.model = "none", .prompt = prompt, .steps = steps});
    SimulatedCard card;
    Device device = card.open();
    Residency residency(device, {64 * mebibyte});
    residency.expect(Stage::denoiser, *Transformer(16, 384).graph(8));
    PromptCache cache;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
        const auto upcoming = std::span(pictures).subspan(tell ? i + 1 : pictures.size());
        if (prompts[i] != "bad" && !cache.get(model, residency, pictures[i], upcoming, {}).serves(pictures[i]))
            throw failure("The cache gave another prompt.");
    }
    return card.sent_bytes;
}

std::vector<std::string> numbered(int count) {
    std::vector<std::string> prompts(count);
    std::ranges::generate(prompts, [i = 0]() mutable { return std::to_string(i++); });
    return prompts;
}

using Counts = std::vector<std::size_t>;

} // namespace

class PlannerTest : public QObject {
    Q_OBJECT

    const Transformer denoiser_{24, 768}; // 324 MiB.
    const Transformer encoder_{16, 768};

private slots:
    static void slotsWaitForAllThatTheyOverwrite() {
        QVERIFY(rc::check([] {
            std::vector<std::uint64_t> sizes(*rc::gen::inRange(1, 40));
            std::ranges::generate(sizes,
                                  [] { return buffer_alignment * *rc::gen::resize(100, rc::gen::inRange(1, 20)); });
            const std::uint64_t allowed = buffer_alignment * *rc::gen::resize(100, rc::gen::inRange(0, 120));
            const std::uint64_t block = buffer_alignment * *rc::gen::element(20, 50, 1000);
            const ArenaLayout ring = plan_ring(sizes, allowed, block);
            RC_ASSERT(ring.bytes() <= std::max(allowed, std::ranges::max(sizes)));
            RC_ASSERT(std::ranges::max(ring.block_bytes) <= block);

            const std::vector<std::size_t> distances = reuse_distances(sizes, ring);
            std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> last_users;
            for (std::size_t i = 0; i < 2 * sizes.size(); ++i) {
                const auto [index, offset] = ring.positions[i % sizes.size()];
                const std::uint64_t end = offset + sizes[i % sizes.size()];
                RC_ASSERT(end <= ring.block_bytes.at(index));
                std::size_t latest = 0;
                for (std::uint64_t at = offset; at < end; at += buffer_alignment)
                    latest = std::max(latest, std::exchange(last_users[{index, at}], i));
                RC_ASSERT(i < sizes.size() || i - latest == distances[i % sizes.size()]);
            }
        }));
    }

    static void aStepTakesLittleMoreThanItsSlowerHalf_data() {
        QTest::addColumn<QString>("network");
        QTest::addColumn<int>("limit");
        QTest::newRow("zimage, 4G") << "zimage" << 4096;
        QTest::newRow("transformer, nearly resident") << "transformer" << 3500;
        QTest::newRow("sdxl, 3G") << "sdxl" << 3072;
        QTest::newRow("sd15, 1G") << "sd15" << 1024;
    }

    static void aStepTakesLittleMoreThanItsSlowerHalf() {
        QFETCH(QString, network);
        QFETCH(int, limit);
        SimulatedCard card{.memory_bytes = 24 * gibibyte};
        Device device = card.open();
        Residency residency(device, on_host_of(64 * gibibyte, limit * mebibyte));
        const std::shared_ptr<const Graph> graph = network == "sdxl"   ? unet_step(sd::UNetConfig::sdxl(), 128)
                                                   : network == "sd15" ? unet_step(sd::UNetConfig::sd1(), 64)
                                                   : network == "transformer"
                                                       ? Transformer(10, 3840).graph(4224)
                                                       : published_step(residency, network.toStdString());
        const Footprint foreseen = residency.foresee(Stage::denoiser, *graph);
        QCOMPARE_GT(foreseen.streamed_bytes, 0U);
        QCOMPARE(card.allocations, 0);
        {
            Executable executable = load(residency, Stage::denoiser, *graph);
            QCOMPARE(executable.plan().streamed_bytes(), foreseen.streamed_bytes);
            QCOMPARE(residency.pinned_bytes(), foreseen.streamed_bytes);
            QCOMPARE(foreseen.pinned_bytes, foreseen.streamed_bytes);
            QCOMPARE_LE(card.peak_bytes + device.limits().overhead_bytes, foreseen.peak_bytes + 4 * mebibyte);
            QCOMPARE_GE(card.peak_bytes, foreseen.peak_bytes / 100 * 95);
            QCOMPARE_GE(card.peak_bytes, limit * mebibyte / 100 * 90);

            for (const double flops : {500e12, 5e12}) {
                card.flops_per_second = flops;
                const double compute_seconds = Stride(card, device, executable).compute_seconds;
                for (const double ratio : {0.25, 0.7, 1.0, 1.4, 2.0, 4.0}) {
                    card.bus_bytes_per_second = static_cast<double>(foreseen.streamed_bytes) / compute_seconds / ratio;
                    if (card.bus_bytes_per_second > 64e9) // No bus is as fast.
                        continue;
                    const Stride stride(card, device, executable);
                    if (network == "sd15" && ratio == 1)
                        QEXPECT_FAIL("", "Its outer levels take half the time and have few weights.", Continue);
                    QCOMPARE_LE(stride.seconds, 1.15 * std::max(stride.compute_seconds, stride.copy_seconds));
                    QCOMPARE(stride.copies, std::ssize(executable.plan().ring_slots));
                }
            }
        }
        const std::unique_ptr<Graph> decoder = decode(network == "sd15" ? 64 : 128);
        QVERIFY(residency.has_room(*decoder));
        load(residency, Stage::decoder, *decoder).run();
        QCOMPARE_LE(card.peak_bytes + device.limits().overhead_bytes, limit * mebibyte + 4 * mebibyte);
        QVERIFY(!card.raced);
    }

    void thePartsOfARunAddUpToIt() const {
        SimulatedCard card;
        Device device = card.open();
        Residency residency(device, on_host_of(8 * gibibyte, 250 * mebibyte));
        Executable executable = load(residency, Stage::denoiser, *denoiser_.graph(512));
        const Stride stride(card, device, executable);
        const SimulatedCard before = card;
        executable.time_parts(1);
        QCOMPARE(card.sent_bytes - before.sent_bytes, executable.plan().streamed_bytes());
        QCOMPARE(card.busy_seconds[0] - before.busy_seconds[0], stride.compute_seconds);
    }

    static void anyJobKeepsWithinItsLimit() {
        const std::array networks{Transformer(3, 384), Transformer(1, 768), Transformer(7, 384)};
        QVERIFY(rc::check([&] {
            const std::uint64_t limit = mebibyte * *rc::gen::resize(100, rc::gen::inRange(54, 90));
            SimulatedCard card{.pinnable_bytes = mebibyte * *rc::gen::element(68, 1000)};
            Device device = card.open();
            Residency residency(device, on_host_of(8 * gibibyte, limit));
            for (int i = 0; i < 5; ++i) {
                const auto index = *rc::gen::element(0, 1, 2);
                const Stage stage = std::array{Stage::text_encoder, Stage::decoder, Stage::denoiser}.at(index);
                const std::unique_ptr<Graph> graph = networks.at(index).graph(*rc::gen::element(8, 64, 160));
                RC_ASSERT(residency.foresee(stage, *graph).runs);
                Executable executable = load(residency, stage, *graph);
                executable.run();
                executable.run();
            }
            RC_ASSERT(card.peak_bytes + device.limits().overhead_bytes <= limit + 2 * mebibyte);
            RC_ASSERT(!card.raced);
        }));
    }

    void aPictureMovesNoMoreWeightsThanItMust_data() {
        QTest::addColumn<int>("limit");
        QTest::newRow("the denoiser just fits") << 420;
        QTest::newRow("it streams") << 250;
    }

    void aPictureMovesNoMoreWeightsThanItMust() const {
        QFETCH(int, limit);
        SimulatedCard card;
        Device device = card.open();
        Residency residency(device, on_host_of(8 * gibibyte, limit * mebibyte));
        const auto sent_for = [&](Stage stage, const Graph& graph) {
            const std::uint64_t before = card.sent_bytes;
            Executable executable = load(residency, stage, graph);
            if (stage != Stage::denoiser)
                executable.run();
            return card.sent_bytes - before;
        };
        const std::unique_ptr<Graph> step = denoiser_.graph(2048);
        residency.expect(Stage::denoiser, *step);
        QCOMPARE(sent_for(Stage::text_encoder, *encoder_.graph(16)), encoder_.bytes());
        const std::uint64_t uploaded = residency.resident_bytes(Stage::text_encoder);
        const std::uint64_t kept = sent_for(Stage::denoiser, *step);
        QCOMPARE(residency.resident_bytes(Stage::text_encoder), uploaded);
        QCOMPARE(kept < denoiser_.bytes(), limit < 324);
        const std::uint64_t resident = residency.resident_bytes(Stage::denoiser);
        const std::uint64_t pinned = residency.pinned_bytes();

        sent_for(Stage::text_encoder, *encoder_.graph(16));
        QCOMPARE(residency.resident_bytes(Stage::denoiser), resident);
        QCOMPARE(sent_for(Stage::denoiser, *step), 0U);

        sent_for(Stage::decoder, *Transformer(1, 384).graph(12'000)); // It needs about 70 MiB more than a step.
        const std::uint64_t again = sent_for(Stage::denoiser, *denoiser_.graph(2040));
        QCOMPARE_GT(again, 0U);
        QCOMPARE_LT(again, (70 + limit / 16) * mebibyte); // And weights leave in whole blocks.
        QCOMPARE_LE(residency.pinned_bytes(), pinned + 8 * mebibyte);
        QCOMPARE_LE(card.peak_bytes, limit * mebibyte);
    }

    void makesWayForTheInputsOfABatch() const {
        constexpr std::uint64_t limit = 372 * mebibyte;
        SimulatedCard card;
        Device device = card.open();
        Residency residency(device, on_host_of(8 * gibibyte, limit));
        load(residency, Stage::denoiser, *denoiser_.graph(8));
        Reader model;
        model.tokens = 6000; // Four such inputs take 18 MiB.
        const std::vector<Settings> upcoming(3, {.prompt = "b"});
        PromptCache().get(model, residency, {.prompt = "a", .steps = 100}, upcoming, {});
        QCOMPARE(model.counts, Counts{4});
        QCOMPARE_LE(card.peak_bytes + device.limits().overhead_bytes, limit + 4 * mebibyte);
    }

    void makesWayForOtherProgramsAndGrowsBack() const {
        SimulatedCard card{.memory_bytes = 2 * gibibyte, .taken_by_others = 1600 * mebibyte};
        Device device = card.open();
        Residency residency(device, on_host_of(8 * gibibyte));
        const std::unique_ptr<Graph> step = denoiser_.graph(256);
        std::optional<Executable> executable;
        const auto free_after_loading = [&] {
            executable.reset();
            executable.emplace(load(residency, Stage::denoiser, *step));
            return device.memory_use().available_bytes / mebibyte;
        };
        QCOMPARE_GE(free_after_loading(), 128U);
        const std::uint64_t streamed = executable->plan().streamed_bytes();
        card.taken_by_others += 20 * mebibyte;
        QVERIFY(!residency.crowded());

        card.taken_by_others += 180 * mebibyte; // More than is free, so the driver's figure hides how much.
        QCOMPARE(device.memory_use().available_bytes, 0U);
        QVERIFY(residency.crowded());
        QCOMPARE_GE(free_after_loading(), 128U);
        QVERIFY(!residency.crowded());
        QCOMPARE_LE(executable->plan().streamed_bytes(), residency.foresee(Stage::denoiser, *step).streamed_bytes);

        card.taken_by_others -= 200 * mebibyte;
        free_after_loading();
        QCOMPARE(executable->plan().streamed_bytes(), streamed);
    }

    void pinsWhatTheHostCanSpare() const {
        const auto pinned_mebibytes = [&](SimulatedCard card, std::uint64_t available_at_first, std::uint64_t later) {
            std::uint64_t available = 0;
            Device device = card.open();
            Residency residency(device, {.stream_denoiser = true, .host_memory = [&] {
                                             return host::MemorySize{8 * gibibyte,
                                                                     available - residency.pinned_bytes()};
                                         }});
            for (const std::uint64_t mebibytes : {available_at_first, later}) {
                available = mebibytes * mebibyte;
                Executable executable = load(residency, Stage::denoiser, *denoiser_.graph(8));
                const std::uint64_t before = card.sent_bytes;
                executable.run();
                if (card.raced || card.sent_bytes - before < denoiser_.bytes())
                    throw failure("Some weights did not arrive.");
            }
            return residency.pinned_bytes() / mebibyte;
        };
        QCOMPARE(pinned_mebibytes({}, 4096, 4096), denoiser_.bytes() / mebibyte);
        const std::uint64_t short_of_memory = pinned_mebibytes({}, 2048 + 200, 2048 + 200);
        QVERIFY(short_of_memory > 170 && short_of_memory <= 200);
        const std::uint64_t refused = pinned_mebibytes({.pinnable_bytes = 264 * mebibyte}, 4096, 4096);
        QVERIFY(refused > 100 && refused <= 150);
        QCOMPARE(pinned_mebibytes({}, 4096, 1024), 0U);
        QCOMPARE(pinned_mebibytes({.kind = DeviceKind::integrated}, 4096, 4096), 0U);
    }

    static void theEncoderCrossesTheBusOnceForABatch() {
        const Reader told;
        QCOMPARE(read_batch(told, numbered(10), 40), told.encoder.bytes());
        const Reader untold;
        QCOMPARE(read_batch(untold, numbered(10), 40, false), 10 * untold.encoder.bytes());
    }

    static void readingAheadIsBounded() {
        const auto counts = [](const std::vector<std::string>& prompts, int steps) {
            const Reader model;
            read_batch(model, prompts, steps);
            return model.counts;
        };
        QCOMPARE(counts(numbered(20), 100), (Counts{16, 4}));
        QCOMPARE(counts(numbered(10), 10), (Counts{6, 4})); // Five more prompts are half the work of ten steps.
        QCOMPARE(counts(numbered(6), 1), (Counts{4, 2}));
        QCOMPARE(counts({"a", "bad", "b", "c"}, 100), (Counts{1, 2}));
    }

    static void promptsAreKeptWithinBounds() {
        const auto passes = [](bool ahead, std::uint64_t bytes_each) {
            Reader model;
            model.ahead = ahead;
            model.bytes_each = bytes_each;
            read_batch(model, {"a", "a", "b", "a", "c", "a", "b"}, 1, false);
            return model.counts.size();
        };
        QCOMPARE(passes(true, mebibyte), 3U);
        QCOMPARE(passes(true, PromptCache::max_bytes / 2), 4U);
        QCOMPARE(passes(false, 0), 6U);
    }
};

QTEST_APPLESS_MAIN(PlannerTest)
#include "planner_test.moc"
