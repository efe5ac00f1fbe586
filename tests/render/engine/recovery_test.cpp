#include "backends/platform/install.h"
#include "tests/render/engine/drawing.h"
#include "tests/render/engine/fake_devices.h"

using namespace tintype;
using test::Drawing;

namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

Settings fox(int side, int steps) {
    return {.model = test::starter,
            .prompt = "a fox",
            .seed = 1,
            .steps = steps,
            .cfg = 3,
            .sampler = "euler_ancestral",
            .width = side,
            .height = side};
}

Drawing draw(Device& device, const Settings& settings, bool with_previews = false,
             const std::function<void(Phase, int)>& on_progress = {}) {
    Pipeline pipeline(device);
    return {pipeline, settings, with_previews, on_progress};
}

std::optional<Error::Kind> failure_of(Device& device, const Settings& settings) {
    try {
        draw(device, settings);
    } catch (const Error& error) {
        return error.kind();
    }
    return std::nullopt;
}

bool went_in_bands(const test::Stingy& driver, int side) {
    return std::ranges::any_of(driver.convolutions,
                               [&](const Conv2d& op) { return op.out_width == side && op.out_height < side; });
}

/// Rounding in another order moves a few values by one level.
constexpr double same_but_for_rounding = 70;
constexpr double bf16_decibels = 35;

} // namespace

class RecoveryTest : public QObject {
    Q_OBJECT

    Device processor_ = test::open_f32_processor();
    std::optional<test::Scratch> scratch_;
    std::vector<std::uint8_t> large_fox_;

private slots:
    void init() { qputenv("TINTYPE_HOME", scratch_.emplace().path().c_str()); }

    void redoesWhatOverflowsAndRemembersIt_data() {
        QTest::addColumn<test::Loudness>("loudness");
        QTest::addColumn<QString>("blamed");
        QTest::newRow("decoder") << test::loud_decoder << "'s decoder";
        QTest::newRow("denoiser") << test::loud_denoiser << "denoiser";
        QTest::newRow("text encoder") << test::loud_text_encoder << "text encoder";
    }

    void redoesWhatOverflowsAndRemembersIt() {
        QFETCH(test::Loudness, loudness);
        QFETCH(QString, blamed);
        Settings settings = fox(32, 2);
        settings.model = test::copy_starter(*scratch_ / "model", loudness);
        Device device = test::open_narrow_device();

        const Drawing first = draw(device, settings, true);
        QCOMPARE_GE(test::psnr(first.rgb, draw(processor_, settings).rgb), bf16_decibels);
        QCOMPARE(first.notices.size(), 1);
        QVERIFY2(first.notices[0].contains(blamed), qPrintable(first.notices[0]));
        QCOMPARE(first.steps, (std::vector{1, 2})); // The denoiser overflows at once, and the latent is kept.
        QCOMPARE(first.previews == 0, loudness.network == &Checkpoint::vae);

        const Drawing second = draw(device, settings, true);
        QCOMPARE(second.rgb, first.rgb);
        QCOMPARE(second.notices, QStringList());
        QCOMPARE_GT(second.previews, 0);
    }

    void forgetsAnOverflowWithTheModelOrTheRecord() {
        Settings settings = fox(8, 1);
        settings.model = test::copy_starter(*scratch_ / "model", test::loud_decoder);
        Device device = test::open_narrow_device();
        Pipeline pipeline(device);
        QCOMPARE(Drawing(pipeline, settings).notices.size(), 1);

        const std::filesystem::path record = *std::filesystem::directory_iterator(install::cache() / "overflows");
        std::string content = test::read_file(record);
        QVERIFY2(content.starts_with("tintype 1 ") && content.ends_with("\ndecoder\n"), content.c_str());
        test::write_file(record, content.replace(0, 9, "tintype 2"));
        QCOMPARE(draw(device, settings).notices.size(), 1);

        test::copy_starter(settings.model, test::loud_decoder);
        QCOMPARE(Drawing(pipeline, settings).notices.size(), 1);
    }

    void showsNoColoursFromADecoderThatOverflows() {
        Device device = test::open_narrow_device();
        Residency residency(device);
        const auto model = open_model(test::copy_starter(*scratch_ / "model", test::loud_decoder));
        QVERIFY(!LatentColours(residency, model->decoder(), {}).usable());
        residency.set_wide(Stage::decoder, true);
        QVERIFY(LatentColours(residency, model->decoder(), {}).usable());
    }

    void failsIfTheWideTypeDoesNotHelp() {
        Device device = test::open_narrow_device();
        for (test::Loudness damage : {test::loud_decoder, test::loud_denoiser}) {
            damage.factor = std::nanf("");
            Settings settings = fox(8, 1);
            settings.model = test::copy_starter(*scratch_ / "model", damage);
            QCOMPARE(failure_of(device, settings), Error::Kind::not_finite);
        }
        QVERIFY(!std::filesystem::exists(install::cache()));
    }

    void splitsGuidanceRatherThanStreamWeights() {
        Settings settings = fox(320, 1);
        for (int i = 0; i < 30; ++i)
            settings.negative += "on a blue background, ";
        const std::unique_ptr<Model> model = open_model(test::starter);
        const std::vector<float> x = test::noisy_latent(std::size_t{4} * 40 * 40);
        test::Stingy driver;
        Device device = driver.open();
        const test::Step together(device, {}, *model, settings, x);
        QCOMPARE(driver.convolutions.back().batch, 2);
        const std::uint64_t limit = together.own_bytes - mebibyte + device.limits().overhead_bytes;
        const test::Step split(device, {limit}, *model, settings, x);
        QCOMPARE(driver.convolutions.back().batch, 1);
        QCOMPARE(split.weight_bytes, together.weight_bytes);
        QVERIFY(std::ranges::equal(split.denoised, together.denoised,
                                   [](float a, float b) { return std::abs(a - b) < 1e-3F; }));
    }

    void survivesARefusalOfAnyAllocation() {
        const Settings settings = fox(8, 2);
        const Drawing expected = draw(processor_, settings);
        for (int nth = 1;; ++nth) {
            int calls = 0;
            test::Stingy driver{[&](std::uint64_t) { return ++calls == nth; }};
            Device device = driver.open();
            const Drawing drawing = draw(device, settings, true);
            QCOMPARE(drawing.rgb, expected.rgb);
            QCOMPARE(drawing.steps, expected.steps);
            QCOMPARE(drawing.notices.size(), driver.refusals);
            QCOMPARE(device.allocated_bytes(), 0U);
            if (driver.refusals == 0) {
                QCOMPARE_GT(nth, 20);
                break;
            }
        }
    }

    void continuesFromTheStepThatWasRefused() {
        const Settings settings = fox(16, 4);
        int steps_done = 0;
        test::Stingy driver;
        driver.refuses_run = [&] { return steps_done == 2 && driver.refusals < 2; };
        Device device = driver.open();
        const Drawing drawing = draw(device, settings, false, [&](Phase, int step) { steps_done = step; });
        QCOMPARE(driver.refusals, 2);
        QCOMPARE(drawing.steps, (std::vector{1, 2, 3, 4}));
        QCOMPARE_GE(test::psnr(drawing.rgb, draw(processor_, settings).rgb), same_but_for_rounding);
    }

    void makesWayBetweenStepsWithoutChangingAPixel() {
        Settings settings = fox(16, 4);
        settings.cfg = 1;
        constexpr std::uint64_t set_aside = (128 + 64) * mebibyte; // For the desktop, and for the backend.
        test::Stingy driver{.offered_bytes = set_aside + 100 * mebibyte, .kind = DeviceKind::discrete};
        Device device = driver.open();
        Pipeline pipeline(device, {.host_memory = [] { return host::MemorySize{8192 * mebibyte, 8192 * mebibyte}; }});
        std::vector<std::uint64_t> held;
        const auto draw_crowded_after = [&](int crowded_step) {
            held.clear();
            return Drawing(pipeline, settings, false, [&](Phase phase, int step) {
                if (phase == Phase::sampling && step > 0)
                    held.push_back(device.allocated_bytes());
                if (step == crowded_step)
                    driver.offered_bytes = 100 * mebibyte;
            });
        };
        const Drawing crowded = draw_crowded_after(2);
        QCOMPARE(crowded.steps, (std::vector{1, 2, 3, 4}));
        QVERIFY(held[1] > 28 * mebibyte && held[2] < 14 * mebibyte);
        QCOMPARE(driver.refusals, 0);

        driver.offered_bytes = set_aside + 100 * mebibyte;
        QCOMPARE(draw_crowded_after(-1).rgb, crowded.rgb);
        QCOMPARE_GT(held[0], 28 * mebibyte);
    }

    void pinnedWeightsServeOtherPlansAndInterruptedRuns() {
        const std::unique_ptr<Model> model = open_model(test::starter);
        Settings settings = fox(16, 1);
        settings.cfg = 1;
        const std::vector<float> x = test::noisy_latent(16);
        const std::vector<float> expected = test::Step(processor_, {}, *model, settings, x).denoised;

        test::Stingy driver{.offered_bytes = 1024 * mebibyte, .kind = DeviceKind::discrete};
        Device device = driver.open();
        std::uint64_t spare = 0;
        Residency residency(
            device, {.host_memory = [&] { return host::MemorySize{8192 * mebibyte, (2048 + spare) * mebibyte}; }});
        const std::unique_ptr<Prompted> prompted = model->prompt(residency, settings, {});
        for (const auto& [room, spare_on_host] : {std::pair(24, 4), {16, 100}, {28, 100}, {8, 100}}) {
            driver.offered_bytes = (128 + 64 + room) * mebibyte;
            spare = spare_on_host;
            const Denoise denoise = prompted->denoiser(residency, settings, std::array{2.0}, {});
            QCOMPARE_GT(residency.pinned_bytes(), 0U);
            QCOMPARE(denoise(x, 2.0, 0), expected);
            driver.refuses_run = [runs = 0]() mutable { return ++runs == 9; };
            QVERIFY_THROWS_EXCEPTION(Error, denoise(x, 2.0, 0));
            QCOMPARE(denoise(x, 2.0, 0), expected);
            QCOMPARE(denoise(x, 2.0, 0), expected);
        }
    }

    // The largest weight takes 12 MiB, the UNet 28, and the decoder's largest tensors 16 each.
    void drawsWithinLimitsThatTheDriverHides_data() {
        QTest::addColumn<QString>("limit");
        for (const char* limit : {"stated buffer", "hidden buffer", "hidden heap", "hidden heap, found late"})
            QTest::newRow(limit) << limit;
        large_fox_ = draw(processor_, fox(256, 1)).rgb;
    }

    void drawsWithinLimitsThatTheDriverHides() {
        QFETCH(QString, limit);
        test::Stingy driver;
        if (limit == "stated buffer")
            driver.max_buffer_bytes = 14 * mebibyte;
        Device device = driver.open();
        if (limit == "hidden buffer")
            driver.refuses_allocation = [](std::uint64_t bytes) { return bytes > 14 * mebibyte; };
        if (limit == "hidden heap")
            driver.refuses_allocation = [&](std::uint64_t bytes) {
                return device.allocated_bytes() + bytes > 30 * mebibyte;
            };
        if (limit == "hidden heap, found late")
            driver.refuses_run = [&] { return device.allocated_bytes() > 30 * mebibyte; };

        const Drawing drawing = draw(device, fox(256, 1));
        QCOMPARE_GE(test::psnr(drawing.rgb, large_fox_), same_but_for_rounding);
        QCOMPARE(drawing.steps, std::vector{1});
        QVERIFY(went_in_bands(driver, 256));
        QCOMPARE(driver.refusals > 0, limit != "stated buffer");
        QCOMPARE(drawing.notices.size(), driver.refusals > 0 ? 1 : 0);
    }

    void keepsItsCautionForTheNextPicture() {
        test::Stingy driver{[](std::uint64_t bytes) { return bytes > 14 * mebibyte; }};
        Device device = driver.open();
        Pipeline pipeline(device);
        QCOMPARE(Drawing(pipeline, fox(16, 1)).notices.size(), 1);
        QCOMPARE(Drawing(pipeline, fox(24, 1)).notices.size(), 0);
    }

    void failsWhenNothingIsLeft() {
        test::Stingy driver{[](std::uint64_t bytes) { return bytes > 4 * mebibyte; }};
        Device device = driver.open();
        QCOMPARE(failure_of(device, fox(16, 1)), Error::Kind::out_of_memory);
    }
};

QTEST_APPLESS_MAIN(RecoveryTest)
#include "recovery_test.moc"
