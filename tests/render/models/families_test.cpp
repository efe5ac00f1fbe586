#include "backends/platform/utf8_path.h"
#include "render/pipeline/stamps.h"
#include "render/sampling/schedule.h"
#include "tests/render/engine/drawing.h"
#include "tests/render/seeded_model.h"

#include <QImage>

using namespace tintype;
using nlohmann::json;

namespace {

/// By name: the list that has each small model.
std::map<std::string, std::shared_ptr<const test::SmallModels>> read_lists() {
    std::vector lists{std::make_shared<const test::SmallModels>()};
    for (const auto& file : std::filesystem::directory_iterator(test::source_dir / "tests/reference/flows"))
        if (file.path().extension() == ".json")
            lists.push_back(std::make_shared<const test::SmallModels>(file.path()));
    std::map<std::string, std::shared_ptr<const test::SmallModels>> by_name;
    for (const auto& list : lists)
        for (const json& model : list->cases())
            by_name[model.at("name")] = list;
    return by_name;
}

const auto& small_models() {
    static const auto models = read_lists();
    return models;
}

std::vector<std::uint8_t> reference_of(const std::string& name) {
    const std::string file = test::read_file(small_models().at(name)->picture(name));
    const QImage image = QImage::fromData(QByteArrayView(file)).convertToFormat(QImage::Format_RGB888);
    std::vector<std::uint8_t> rgb;
    for (int y = 0; y < image.height(); ++y)
        std::copy_n(image.constScanLine(y), 3 * image.width(), std::back_inserter(rgb));
    return rgb;
}

std::vector<DeviceInfo> devices_of(const char* backend) {
    try {
        return Backend(backend).devices();
    } catch (const Error& error) {
        qInfo("%s", error.what());
        return {};
    }
}

bool nearly_equal(std::span<const float> a, std::span<const float> b) {
    return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 1e-3F; });
}

} // namespace

/// A small model of each family, from prompt to picture, against diffusers in f32.
class FamiliesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch;
    Device processor = test::open_f32_processor();

    Settings settingsOf(const std::string& name) {
        const std::filesystem::path folder = scratch / name;
        const test::SmallModels& models = *small_models().at(name);
        if (!std::filesystem::exists(folder))
            models.write(name, folder);
        const json& given = models.named(name).at("settings");
        const QStringList size = QString::fromStdString(given.at("size")).split('x');
        Settings settings{.model = folder / given.at("model").get<std::string>(),
                          .prompt = given.at("prompt"),
                          .negative = given.at("negative"),
                          .seed = given.at("seed"),
                          .steps = given.at("steps"),
                          .cfg = given.at("cfg"),
                          .sampler = given.at("sampler"),
                          .schedule = given.at("schedule"),
                          .width = size[0].toInt(),
                          .height = size[1].toInt(),
                          .clip_skip = given.value("clip-skip", 1),
                          .parts = {.prediction = given.value("prediction", "")}};
        if (given.contains("vae"))
            settings.parts.vae = folder / given.at("vae").get<std::string>();
        for (const std::string file : given.value("text-encoder", json::array()))
            settings.parts.text_encoders.push_back(folder / file);
        return settings;
    }

    std::vector<std::uint8_t> draw(const Settings& settings) {
        Pipeline pipeline(processor);
        return test::Drawing(pipeline, settings).rgb;
    }

private slots:
    void initTestCase() { qputenv("TINTYPE_HOME", QByteArray::fromStdString(to_utf8(scratch / "home"))); }

    // A software driver is slow, so its tiers share the models out.
    void drawsWhatDiffusersDraws_data() {
        QTest::addColumn<QString>("backend");
        QTest::addColumn<std::size_t>("index");
        QTest::addColumn<std::size_t>("tier");
        QTest::addColumn<QString>("name");
        for (const char* backend : {"cpu", "vulkan", "cuda"}) {
            const std::vector<DeviceInfo> devices = devices_of(backend);
            if (std::ranges::none_of(devices, &DeviceInfo::tier_count))
                QTest::newRow(backend) << QString() << std::size_t{0} << std::size_t{0} << QString();
            for (std::size_t index = 0; index < devices.size(); ++index) {
                const DeviceInfo& info = devices[index];
                for (std::size_t tier = 0; tier < info.tier_count; ++tier)
                    for (std::size_t turn = 0; const auto& [name, list] : small_models())
                        if (info.kind != DeviceKind::software || turn++ % info.tier_count == tier)
                            QTest::addRow("%s %zu %s %s", backend, index,
                                          std::string(info.tiers.at(tier).name.view()).c_str(), name.c_str())
                                << backend << index << tier << name.c_str();
            }
        }
    }

    void drawsWhatDiffusersDraws() {
        QFETCH(QString, backend);
        QFETCH(std::size_t, index);
        QFETCH(std::size_t, tier);
        QFETCH(QString, name);
        if (backend.isEmpty())
            QSKIP("This backend has no usable device.");
        Device device(Backend(backend.toStdString()), index, tier);
        Pipeline pipeline(device);
        Settings settings = settingsOf(name.toStdString());
        const std::vector reference = reference_of(name.toStdString());
        const test::Drawing drawing(pipeline, settings);
        const double decibels = test::psnr(drawing.rgb, reference);
        qInfo("%.1f dB", decibels);
        QCOMPARE_GE(decibels, device.tier().activations == DType::bf16 ? 35 : 40); // The limits of docs/models.md.
        QCOMPARE(drawing.notices, QStringList());                                  // Nothing overflowed.
        if (device.tier().activations == DType::f32) {
            settings.prompt = "a whale";
            QCOMPARE_LT(test::psnr(test::Drawing(pipeline, settings).rgb, reference), 32);
        }
    }

    void theUserHasTheLastWordOnThePrediction() {
        Settings settings = settingsOf("sd2-v");
        settings.parts.prediction = "epsilon";
        QCOMPARE_LT(test::psnr(draw(settings), reference_of("sd2-v")), 25);
    }

    void sd2ReadsItsLastLayerButOneForClipSkipTwoAsWell() {
        Settings settings = settingsOf("sd2-epsilon");
        settings.clip_skip = 2;
        QCOMPARE_GE(test::psnr(draw(settings), reference_of("sd2-epsilon")), 40);
        settings.clip_skip = 3;
        QCOMPARE_LT(test::psnr(draw(settings), reference_of("sd2-epsilon")), 35);
    }

    void comfyUiEncodesAnEmptyNegative() {
        Settings empty = settingsOf("sdxl"), blank = empty;
        empty.weighting = "comfyui";
        blank.negative = " ";
        QCOMPARE(draw(empty), draw(blank));
        QCOMPARE_LT(test::psnr(draw(empty), reference_of("sdxl")), 35);
    }

    void thePooledTextFollowsASchedule() {
        const Settings base = settingsOf("sdxl");
        const std::unique_ptr<Model> model = open_model(base.model);
        const std::vector<float> x = test::noisy_latent(std::size_t{4} * 8 * 6);
        Residency residency(processor);
        const auto denoised = [&](const char* prompt, std::size_t step) {
            Settings settings = base;
            settings.prompt = prompt;
            return model->prompt(residency, settings, {})
                ->denoiser(residency, settings, std::array{2.0, 2.0, 2.0}, {})(x, 2.0, step);
        };
        QVERIFY(nearly_equal(denoised("a [fox:frog:1]", 1), denoised("a fox", 1)));
        QVERIFY(nearly_equal(denoised("a [fox:frog:1]", 2), denoised("a frog", 2)));
    }

    void halvesThatTakeTurnsHaveTheirOwnPooledTexts() {
        Settings settings = settingsOf("sdxl-single");
        settings.width = settings.height = 256;
        const std::unique_ptr<Model> model = open_model(settings.model);
        const std::vector<float> x = test::noisy_latent(std::size_t{4} * 32 * 32);
        const test::Step together(processor, {}, *model, settings, x);
        const std::uint64_t limit = together.own_bytes - (256 << 10) + processor.limits().overhead_bytes;
        const test::Step split(processor, {limit}, *model, settings, x);
        QVERIFY(split.own_bytes < together.own_bytes && split.weight_bytes == together.weight_bytes);
        QVERIFY(nearly_equal(split.denoised, together.denoised));
    }

    void aTinyDecoderMakesThePreviews() {
        Settings settings = settingsOf("sdxl-turbo");
        settings.steps = 1;
        Pipeline pipeline(processor);
        const auto preview = [&](const std::filesystem::path& decoder) {
            Pixels seen;
            pipeline.draw(settings, {.progress = [](Phase, int) {},
                                     .preview = [&](Pixels pixels) { seen = std::move(pixels); },
                                     .preview_decoder = decoder});
            return seen.rgb;
        };
        const std::filesystem::path taesd = settingsOf("sdxl-taesd").parts.vae;
        const std::vector plain = preview({}), tiny = preview(taesd);
        QVERIFY(!plain.empty() && plain != tiny);
        QCOMPARE(preview(settingsOf("sdxl-parts").parts.vae), plain);
        QCOMPARE(preview(scratch / "absent"), plain);
        settings.parts.vae = taesd;
        QCOMPARE_GE(test::psnr(test::Drawing(pipeline, settings).rgb, tiny), 60);
    }

    void aTransformerReadsPromptsTogetherAsItDoesAlone() {
        const Settings first = settingsOf("zimage");
        Settings second = first;
        second.prompt = first.negative;
        second.negative = "a <lora:ink:0.5>whale";
        const std::unique_ptr<Model> model = open_model(first.model);
        const std::vector<float> x = test::noisy_latent(model->latent_shape(first).size());
        Residency residency(processor);
        const auto denoised = [&](const Prompted& prompted, const Settings& settings) {
            return prompted.denoiser(residency, settings, std::array{0.5}, {})(x, 0.5, 0);
        };
        const std::vector together = model->prompts(residency, std::array{first, second}, {});
        second.negative = "a whale";
        QVERIFY(together[1]->serves(second) && !together[1]->serves(first));
        QVERIFY(denoised(*together[0], first) == denoised(*model->prompt(residency, first, {}), first));
        QVERIFY(denoised(*together[1], second) == denoised(*model->prompt(residency, second, {}), second));
    }

    void schnellReadsPastItsUsualLength() {
        Settings settings = settingsOf("flux1-schnell");
        const std::string start = QString("red fox, ").repeated(110).toStdString();
        settings.prompt = start + "at dusk";
        const std::vector dusk = draw(settings);
        settings.prompt = start + "in a blizzard";
        QVERIFY(draw(settings) != dusk);
    }

    void modulationGoesOnPastItsFirstPass() {
        const Settings settings = settingsOf("zimage");
        const std::unique_ptr<Model> model = open_model(settings.model);
        const std::vector<float> x = test::noisy_latent(model->latent_shape(settings).size());
        Residency residency(processor);
        const std::unique_ptr<Prompted> prompted = model->prompt(residency, settings, {});
        const std::vector sigmas = find_schedule("simple").sigmas(model->noise_levels(settings), 150);
        const double late = sigmas[140];
        QVERIFY(nearly_equal(prompted->denoiser(residency, settings, sigmas, {})(x, late, 140),
                             prompted->denoiser(residency, settings, std::array{late}, {})(x, late, 0)));
    }

    void streamingATransformerChangesNoPixel() {
        const Settings settings = settingsOf("klein");
        Pipeline streaming(processor, {.stream_denoiser = true});
        QCOMPARE(test::Drawing(streaming, settings).rgb, draw(settings));
    }

    void aTransformerRefusesWhatItCannotDraw() {
        Settings settings = settingsOf("zimage");
        settings.width = 72;
        VERIFY_REFUSED(draw(settings), "multiples of 16");
        settings.width = 64;
        settings.schedule = "align_your_steps";
        VERIFY_REFUSED(draw(settings), "made for Stable Diffusion");
    }

    void everyPartChangesTheStamp() {
        const std::filesystem::path file = test::write_file(scratch / "part", "1");
        const Settings plain{.model = test::starter};
        QCOMPARE(model_stamp(plain), model_stamp(test::starter)); // So older snapshots fit.
        std::set<std::string> stamps{model_stamp(plain)};
        for (const ModelParts& parts : std::vector<ModelParts>{{.vae = file},
                                                               {.text_encoders = {file}},
                                                               {.prediction = "v"},
                                                               {.loras = {{file}}},
                                                               {.loras = {{file, 0.5}}},
                                                               {.loras = {{file, 1, 0.5}}},
                                                               {.embeddings = {{"a", file}}},
                                                               {.embeddings = {{"b", file}}}})
            QVERIFY(stamps.insert(model_stamp({.model = test::starter, .parts = parts})).second);
        test::write_file(file, "22");
        QVERIFY(!stamps.contains(model_stamp({.model = test::starter, .parts = {.vae = file}})));
    }

    void partsAreValidated() {
        VERIFY_REFUSED(validate({.parts = {.prediction = "flow"}}), "epsilon, v, v-ztsnr");
        VERIFY_REFUSED(validate({.parts = {.loras = {{"ink.safetensors", NAN}}}}), "LoRA ink cannot be nan");
        VERIFY_REFUSED(validate({.parts = {.loras = {{"ink.safetensors", 1, -101}}}}), "-100 to 100");
        VERIFY_REFUSED(validate({.parts = {.loras = std::vector<Lora>(33)}}), "33 LoRAs");
        VERIFY_REFUSED(validate({.parts = {.embeddings = std::vector<NamedEmbedding>(65)}}), "65 embeddings");
    }
};

QTEST_APPLESS_MAIN(FamiliesTest)
#include "families_test.moc"
