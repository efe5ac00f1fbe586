#include "render/pipeline/stamps.h"
#include "render/sampling/schedule.h"
#include "tests/render/models/small_cases.h"

using namespace tintype;

namespace {

std::vector<std::filesystem::path> family_lists() {
    std::vector lists{test::source_dir / "tests/reference/families/models.json"};
    for (const auto& file : std::filesystem::directory_iterator(test::source_dir / "tests/reference/flows"))
        if (file.path().extension() == ".json")
            lists.push_back(file.path());
    return lists;
}

bool nearly_equal(std::span<const float> a, std::span<const float> b) {
    return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 1e-3F; });
}

} // namespace

/// A small model of each family, from prompt to picture, against diffusers in f32.
class FamiliesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch;
    test::SmallCases cases{family_lists()};
    Device processor = test::open_f32_processor();

    Settings settingsOf(const std::string& name) const { return cases.settings(name); }

    std::vector<std::uint8_t> draw(const Settings& settings) {
        Pipeline pipeline(processor);
        return test::Drawing(pipeline, settings).rgb;
    }

private slots:
    void initTestCase() { qputenv("TINTYPE_HOME", QByteArray::fromStdString(to_utf8(scratch / "home"))); }

    void drawsWhatDiffusersDraws_data() const { cases.add_rows(); }
    void drawsWhatDiffusersDraws() const { cases.check_row(); }

    void theUserHasTheLastWordOnThePrediction() {
        Settings settings = settingsOf("sd2-v");
        settings.parts.prediction = "epsilon";
        QCOMPARE_LT(test::psnr(draw(settings), cases.reference("sd2-v")), 25);
    }

    void sd2ReadsItsLastLayerButOneForClipSkipTwoAsWell() {
        Settings settings = settingsOf("sd2-epsilon");
        settings.clip_skip = 2;
        QCOMPARE_GE(test::psnr(draw(settings), cases.reference("sd2-epsilon")), 40);
        settings.clip_skip = 3;
        QCOMPARE_LT(test::psnr(draw(settings), cases.reference("sd2-epsilon")), 35);
    }

    void comfyUiEncodesAnEmptyNegative() {
        Settings empty = settingsOf("sdxl"), blank = empty;
        empty.weighting = "comfyui";
        blank.negative = " ";
        QCOMPARE(draw(empty), draw(blank));
        QCOMPARE_LT(test::psnr(draw(empty), cases.reference("sdxl")), 35);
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
