#include "backends/platform/utf8_path.h"
#include "render/models/qwen/text_encoder.h"
#include "render/models/t5/text_encoder.h"
#include "render/nn/hushed_source.h"
#include "render/text/t5_tokenizer.h"
#include "render/weights/formats/formats.h"
#include "tests/render/engine/drawing.h"
#include "tests/render/models/accuracy.h"
#include "tests/render/seeded_model.h"

using namespace tintype;
using language::Ids;
using language::Rows;
using nlohmann::json;
using test::worst_error;

namespace {

const std::filesystem::path references = test::source_dir / "tests/reference/language";

/// Gives the same part under every name.
struct OnePart final : nn::Source {
    explicit OnePart(Weight::Part given) : only(std::move(given)) {}
    Weight::Part part(const std::string&, std::int64_t, std::int64_t) override { return only; }

    Weight::Part only;
};

} // namespace

/// Qwen3 and T5 against transformers in f32.
class LanguageEncodersTest : public QObject {
    Q_OBJECT

    const json all = json::parse(test::read_file(references / "cases.json"));
    const ModelFiles expected = read_model_file(references / "expected.safetensors");
    const std::filesystem::path flanT5 = path_from_utf8(qgetenv("TINTYPE_FLAN_T5").toStdString());
    test::Scratch scratch;
    Device processor = test::open_f32_processor();

    const json& caseNamed(std::string_view name) const {
        const json& cases = all.at("cases");
        return *std::ranges::find(cases, name, [](const json& c) { return c.at("name").get<std::string>(); });
    }

    Rows expectedOf(const std::string& name) const {
        return test::floats_of(DType::f32, expected.tensors.at(name).bytes);
    }

    Component networkOf(const json& given, const json& config_changes = json::object()) const {
        test::Rows rows;
        for (const auto& [name, shape] : given.at("tensors").items())
            rows.push_back({name, shape});
        json config = given.at("config");
        config.update(config_changes);
        return {read_model_file(test::write_seeded(scratch / "model.safetensors", rows, given.at("changes"))).tensors,
                std::make_shared<const json>(config)};
    }

    /// Calls `use` with the case's encoder.
    template <class Use>
    void withEncoder(const json& given, Use use) const {
        const Component network = networkOf(given);
        nn::StoredSource source(network, "the encoder");
        if (!given.contains("taps"))
            return use(t5::TextEncoder(source, t5::Config::of(source)));
        qwen::Config config = qwen::Config::of(source);
        config.padding = config.vocabulary - 1;
        use(qwen::TextEncoder(source, config, given.at("taps")));
    }

private slots:
    void initTestCase() { qputenv("TINTYPE_HOME", QByteArray::fromStdString(to_utf8(scratch / "home"))); }

    static void seededStatesAreTransformers_data() { test::add_tier_rows(); }

    // The loud ones pass the range of f16 in transformers.
    void seededStatesAreTransformers() {
        FETCH_DEVICE(device);
        for (const json& given : all.at("cases")) {
            withEncoder(given, [&](const auto& encoder) {
                Residency residency(device);
                const std::string name = given.at("name");
                const std::vector<Ids> texts = given.at("texts");
                const std::vector states = encoder(residency, texts, given.at("padded"));
                const double error = worst_error(states, expectedOf(name));
                qInfo("%s: %.2g", name.c_str(), error);
                QVERIFY2(error < test::error_limit(device.tier().activations), name.c_str());
                QVERIFY2(encoder(residency, std::span(texts).last(1), given.at("padded")).front() == states.back(),
                         "A text depends on its companions.");
            });
        }
    }

    void trainedT5IsTransformers_data() {
        if (flanT5.empty())
            QSKIP("TINTYPE_FLAN_T5 does not name the model.safetensors of google/flan-t5-small.");
        test::add_tier_rows();
    }

    void trainedT5IsTransformers() {
        FETCH_DEVICE(device);
        const Component network{read_model_file(flanT5).tensors, std::make_shared<const json>(json::object())};
        nn::StoredSource source(network, "flan-t5-small");
        const t5::TextEncoder encoder(source, t5::Config::of(source));
        const Rows wanted = expectedOf("flan-t5-small");
        Residency residency(device);
        const std::vector states =
            encoder(residency, std::array{T5Tokenizer().encode(all.at("prompt").get<std::string>())},
                    static_cast<int>(wanted.size()) / encoder.width());
        const double error = worst_error(states, wanted);
        qInfo("%.2g", error);
        QCOMPARE_LT(error, test::error_limit(device.tier().activations));
    }

    void manyTextsGoInGroupsThatFit() {
        withEncoder(caseNamed("qwen"), [&](const auto& encoder) {
            std::vector<Ids> texts(19);
            for (int id = 0; Ids& text : texts)
                text = {++id, 7};
            Residency roomy(processor);
            const std::vector together = encoder(roomy, texts, 256);
            QCOMPARE(std::set(together.begin(), together.end()).size(), texts.size());
            const std::uint64_t alone = make_plan(*encoder.graph(DType::f32, 256), processor).working_bytes();
            roomy.evict_all();
            Residency tight(processor, {.limit = processor.limits().overhead_bytes + 3 * alone});
            QCOMPARE(encoder(tight, texts, 256), together);
        });
    }

    void layersPastTheLastTapAreNeverRead() {
        Component network = networkOf(caseNamed("qwen"));
        nn::StoredSource source(network, "the encoder");
        const qwen::Config config = qwen::Config::of(source);
        network.tensors.erase("layers.2.mlp.up_proj.weight");
        QCOMPARE(qwen::TextEncoder(source, config, {1, 2}).width(), 2 * config.width);
        VERIFY_REFUSED(qwen::TextEncoder(source, config, {3}), "layers.2.mlp.up_proj.weight is missing");
        VERIFY_REFUSED(qwen::TextEncoder(source, config, {4}), "has 4 layers");
    }

    void otherArchitecturesAreRefused() {
        const auto open = [&](auto of, std::string_view name, const json& changes) {
            const Component network = networkOf(caseNamed(name), changes);
            return of(nn::StoredSource(network, "the encoder"));
        };
        VERIFY_REFUSED(open(qwen::Config::of, "qwen", {{"attention_bias", true}}), "attention_bias");
        VERIFY_REFUSED(open(qwen::Config::of, "qwen", {{"rope_parameters", {{"rope_type", "yarn"}}}}), "scaled");
        VERIFY_REFUSED(open(qwen::Config::of, "qwen", {{"rope_parameters", {{"rope_theta", "a"}}}}), "rope_theta");
        VERIFY_REFUSED(open(t5::Config::of, "t5", {{"feed_forward_proj", "relu"}}), "feed_forward_proj");
        VERIFY_REFUSED(open(t5::Config::of, "t5", {{"relative_attention_max_distance", 8}}), "up to 8");
    }

    void aTableIsReadAcrossBlocksAndScaled() {
        constexpr int entries = 8, width = 24, block = 32;
        std::vector<std::byte> bytes; // Q8_0: a factor of 2 in f16, then the signed values -96 to 95 in turn.
        for (int i = 0; i < entries * width; ++i) {
            if (i % block == 0)
                bytes.insert(bytes.end(), {std::byte{0}, std::byte{0x40}});
            bytes.push_back(static_cast<std::byte>(i - 96));
        }
        OnePart source({{DType::q8_0, entries, width, bytes}, nn::owned_values({1, 2, 3, 4, 5, 6, 7, 8}, entries, 1)});
        const language::TokenTable table(nn::Parameters(source), entries, width);
        const Ids ids{7, 1, 2, 0};
        Rows wanted;
        for (const int id : ids)
            for (int column = 0; column < width; ++column)
                wanted.push_back(static_cast<float>(2 * (id * width + column - 96) * (id + 1)));
        QCOMPARE(table(ids), wanted);
        VERIFY_REFUSED(table(Ids{entries}), "words that the model's text encoder lacks");
        VERIFY_REFUSED(table(Ids{-1}), "words that the model's text encoder lacks");
    }

    void aHushedLayerIsSmallerWithItsPatches() {
        constexpr int side = 8;
        const auto seeded = [](const char* name, int rows, int cols) {
            return nn::owned_values(test::seeded_values({name, {rows, cols}}), rows, cols);
        };
        const Weight::Patch lora{
            Weight::Patch::Product::low_rank, {seeded("a", side, 2), seeded("b", 2, side)}, 3, 0.5};
        Weight::Patch dora = lora;
        dora.magnitude = seeded("magnitude", side, 1);
        OnePart source({seeded("base", side, side), seeded("scale", side, 1), {lora, dora, lora}});
        nn::HushedSource hushed(source, {{"quiet", 0.25F}});
        const auto product = [&](nn::Source& from, const char* name) {
            Graph graph(DType::f32);
            const Shape shape{1, 1, side, side};
            graph.output(nn::Linear(nn::Parameters(from) / name, side, side, nn::Bias::no)(graph.input(shape)));
            const Array x(processor, shape, DType::f32);
            x.write(test::seeded_values({"x", {side, side}}));
            return Residency(processor).evaluate(Stage::text_encoder, graph, {x}).read();
        };
        Rows plain = product(source, "quiet");
        QCOMPARE(product(hushed, "loud"), plain);
        for (float& value : plain)
            value /= 4;
        QCOMPARE_LT(worst_error({product(hushed, "quiet")}, plain), 1e-6);
    }
};

QTEST_APPLESS_MAIN(LanguageEncodersTest)
#include "language_encoders_test.moc"
