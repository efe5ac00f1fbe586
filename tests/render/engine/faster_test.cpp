#include "render/forecast/forecast.h"
#include "render/models/shortcuts.h"
#include "tests/render/engine/drawing.h"

#include <rapidcheck.h>

using namespace tintype;

namespace {

Settings fast_fox() {
    return {.model = test::starter,
            .prompt = "a fox",
            .negative = "blur",
            .seed = 3,
            .steps = 10,
            .cfg = 3,
            .width = 32,
            .height = 32,
            .faster = true};
}

/// The starter's denoiser.
struct Denoiser {
    Denoiser(Device& device, const Settings& settings)
        : residency(device), model(open_model(settings.model)), prompted(model->prompt(residency, settings, {})),
          denoise(prompted->denoiser(residency, settings, std::array{2.0}, {})) {}

    Latent operator()(const Latent& x, std::size_t step) const { return denoise(x, 2.0, step); }

    Residency residency;
    std::unique_ptr<Model> model;
    std::unique_ptr<Prompted> prompted;
    Denoise denoise;
};

double largest_difference(const Latent& a, const Latent& b) {
    return std::ranges::max(mix(1, a, -1, b) | std::views::transform([](float value) { return std::abs(value); }));
}

class FasterTest : public QObject {
    Q_OBJECT

    Device device_ = test::open_f32_processor();
    Latent x_ = test::noisy_latent(std::size_t{4} * 4 * 4), other_ = mix(0.5, x_, 0, x_);

private slots:
    static void aShallowStepAlwaysFollowsAWholeOneWithTheSamePrompts() {
        QVERIFY(rc::check([] {
            const Settings settings{.steps = *rc::gen::inRange(1, 200),
                                    .cfg = *rc::gen::element(0.0, 1.0, 7.0),
                                    .tile = *rc::gen::element(0, 512),
                                    .faster = *rc::gen::arbitrary<bool>()};
            const auto step = *rc::gen::inRange<std::size_t>(0, 210);
            const Shortcuts now = shortcuts_at(settings, step);
            RC_ASSERT(now.rough == settings.faster);
            RC_ASSERT(!now.unguided || (settings.faster && settings.cfg > 1 && 2 * step > std::size_t(settings.steps)));
            if (!now.shallow)
                return;
            RC_ASSERT(settings.faster && settings.tile == 0 && step > 0 && all_shortcuts(settings).shallow);
            RC_ASSERT((shortcuts_at(settings, step - 1) == Shortcuts{true, false, now.unguided}));
        }));
    }

    // The exact denoiser is held to diffusers elsewhere.
    void aShallowStepOnItsOwnDeepFeaturesIsTheWholeStep() {
        Settings exact = fast_fox();
        exact.faster = false;
        const Denoiser whole(device_, exact), faster(device_, fast_fox());
        QCOMPARE(faster(x_, 2), whole(x_, 2));
        QCOMPARE(faster(x_, 3), whole(x_, 3));

        const Latent borrowed = faster(other_, 3);
        QCOMPARE_GT(largest_difference(borrowed, whole(other_, 3)), 1e-3);
        QCOMPARE_GT(largest_difference(borrowed, whole(x_, 3)), 1e-3);
    }

    void theLastStepsReadOnlyThePrompt() {
        Settings unguided = fast_fox();
        unguided.faster = false;
        unguided.cfg = 1;
        const Denoiser alone(device_, unguided), faster(device_, fast_fox());
        QCOMPARE_GT(largest_difference(faster(x_, 6), alone(x_, 6)), 1e-2);
        for (const std::size_t step : {8, 9})
            QCOMPARE_LT(largest_difference(faster(x_, step), alone(x_, step)), 1e-4);
    }

    static void aPauseChangesNothing_data() {
        QTest::addColumn<QString>("sampler");
        QTest::newRow("with noise") << "euler_ancestral";
        QTest::newRow("two calls a step") << "dpmpp_sde";
    }

    void aPauseChangesNothing() {
        QFETCH(QString, sampler);
        Settings settings = fast_fox();
        settings.sampler = sampler.toStdString();
        Pipeline pipeline(device_);
        const test::Drawing straight(pipeline, settings);
        QCOMPARE(straight.steps, (std::vector{1, 2, 4, 6, 8, 10}));

        SamplerState state;
        std::vector<std::size_t> paused_at;
        for (Pixels pixels; pixels.rgb.empty();) {
            std::stop_source source;
            const std::size_t start = state.step;
            const Pipeline::Observer observer{[&](Phase phase, int) {
                if (phase == Phase::sampling && state.step > start && state.step < 10)
                    source.request_stop();
            }};
            try {
                pixels = pipeline.draw(settings, state, observer, source.get_token());
                QCOMPARE(pixels.rgb, straight.rgb);
            } catch (const Error& error) {
                QCOMPARE(error.kind(), Error::Kind::cancelled);
                paused_at.push_back(state.step);
            }
        }
        QCOMPARE(paused_at, (std::vector<std::size_t>{1, 2, 4, 6, 8}));
    }

    void scarceMemoryGivesTheSamePixels() {
        Pipeline roomy(device_), streaming(device_, {.stream_denoiser = true});
        const test::Drawing expected(roomy, fast_fox());
        QCOMPARE(test::Drawing(streaming, fast_fox()).rgb, expected.rgb);

        constexpr std::uint64_t limit = 28 << 20; // The three networks take about 48 MiB.
        Device small = test::open_f32_processor();
        Pipeline limited(small, {limit + small.limits().overhead_bytes});
        const test::Drawing drawn(limited, fast_fox());
        QCOMPARE(drawn.rgb, expected.rgb);
        QVERIFY(drawn.notices.isEmpty() && small.peak_bytes() <= limit);
    }

    void theForecastCountsWhatIsLeftOut() {
        Residency residency(device_);
        const std::unique_ptr model = open_model(test::starter);
        const auto flops_with = [&](bool faster) {
            Settings settings = fast_fox();
            settings.faster = faster;
            double flops = 0;
            for (const auto& [stage, graph, runs, beside] : model->passes(residency, settings))
                flops += stage == Stage::denoiser ? runs * make_plan(*graph, device_).flops : 0;
            return flops;
        };
        // Two of ten steps have one prompt, which alone would leave nine tenths.
        QCOMPARE_LT(flops_with(true), 0.85 * flops_with(false));
        QCOMPARE_GT(flops_with(true), 0.55 * flops_with(false));
    }
};

} // namespace

QTEST_GUILESS_MAIN(FasterTest)
#include "faster_test.moc"
