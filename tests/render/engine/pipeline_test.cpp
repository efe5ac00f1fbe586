#include "render/canvas/pixels.h"
#include "render/pipeline/pipeline.h"
#include "render/plan/bands.h"
#include "render/worker/messages.h"
#include "tests/render/engine/drawing.h"

#include <rapidcheck.h>

#include <cmath>

using namespace tintype;

namespace {

Settings quick_fox() {
    return {.model = test::starter, .prompt = "a fox", .seed = 1, .steps = 2, .cfg = 3, .width = 64, .height = 48};
}

Pipeline::Observer unobserved() {
    return {[](Phase, int) {}};
}

std::vector<float> reference(const char* name) {
    const std::string bytes = test::read_file(test::source_dir / "tests/reference/starter/networks" / name);
    std::vector<float> values(bytes.size() / sizeof(float));
    decode(DType::f32, std::as_bytes(std::span(bytes)).data(), values);
    return values;
}

bool within_one(int a, int b) {
    return std::abs(a - b) <= 1;
}

template <class Action>
std::optional<Error::Kind> kind_thrown_by(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.kind();
    }
    return std::nullopt;
}

/// A copy of the starter in which the bytes of one network's conv_out.bias are all ones: NaN in any float type.
void copy_with_nan(const std::filesystem::path& folder, Component Checkpoint::* network, const std::string& prefix,
                   const std::filesystem::path& subfolder) {
    std::filesystem::copy(test::starter, folder, std::filesystem::copy_options::recursive);
    const StoredTensor tensor = (open_checkpoint(test::starter).*network).tensors.at(prefix + "conv_out.bias");
    const std::filesystem::path file = folder / subfolder / "diffusion_pytorch_model.safetensors";
    std::string content = test::read_file(file);
    std::fill_n(content.begin() + (tensor.bytes.data() - tensor.file->bytes().data()), tensor.bytes.size(), '\xff');
    test::write_file(file, content);
}

} // namespace

class PipelineTest : public QObject {
    Q_OBJECT

    Backend backend_{"cpu"};
    Device device_{backend_, 0, backend_.devices().front().tier_count - 1};

private slots:
    void streamedWeightsGiveTheSamePixels() {
        const Pixels resident = Pipeline(device_).draw(quick_fox(), unobserved());
        QCOMPARE(Pipeline(device_, {.stream_denoiser = true}).draw(quick_fox(), unobserved()).rgb, resident.rgb);

        constexpr std::uint64_t limit = 28 << 20; // The three networks take about 48 MiB.
        Device small(backend_, 0, backend_.devices().front().tier_count - 1);
        Pipeline limited(small, {limit + small.limits().overhead_bytes});
        for (int picture = 0; picture < 2; ++picture)
            QCOMPARE(limited.draw(quick_fox(), unobserved()).rgb, resident.rgb);
        QVERIFY(small.peak_bytes() <= limit);
    }

    void decodesInBandsWhatDiffusersDecodesWhole() {
        const std::unique_ptr<Model> model = open_model(test::starter);
        const vae::DecoderGraph graph(model->decoder(), DType::f32, 15, 19);
        const Array latent(device_, {1, 15, 19, 8}, DType::f32);
        latent.write_planes(reference("decoder-input.f32"));
        const std::uint64_t band_bytes = least_band_bytes(graph);
        QCOMPARE_LT(4 * band_bytes, sizeof(float) * 120 * 152 * 32); // So the last level has four bands or more.

        Residency residency(device_);
        const std::vector<float> planes =
            evaluate_in_bands(residency, Stage::decoder, graph, latent, band_bytes).read_planes(3);
        QVERIFY(std::ranges::equal(planes, reference("decoder-output.f32"),
                                   [](float got, float wanted) { return std::abs(got - wanted) < 1e-3F; }));
    }

    void aPictureTooLargeToDecodeWholeIsDrawnInBands() {
        Settings settings = quick_fox();
        settings.width = settings.height = 256;
        constexpr std::uint64_t limit = 30 << 20; // A group norm of the decoder reads 16 MiB and writes 16 more.
        Device small(backend_, 0, backend_.devices().front().tier_count - 1);
        const Pixels banded = Pipeline(small, {limit + small.limits().overhead_bytes}).draw(settings, unobserved());
        QVERIFY(small.peak_bytes() <= limit);
        QVERIFY(std::ranges::equal(banded.rgb, Pipeline(device_).draw(settings, unobserved()).rgb, within_one));
    }

    void previewsUseTheLeastSquaresColours() {
        const std::unique_ptr<Model> model = open_model(test::starter);
        Residency residency(device_);
        const std::vector<float> latent{0.5F, 0, 0, 0, 0, 0.5F, 0, 0, 0, 0, 0.5F, 0, 0, 0, 0, 0.5F};
        const Pixels preview = LatentColours(residency, model->decoder(), {})(latent, 1, 4);
        QVERIFY(std::ranges::equal(preview.rgb, to_pixels(reference("preview-colours.f32"), 4, 1).rgb, within_one));
    }

    void aWarmPipelineDrawsWhatAFreshOneDoes() {
        Pipeline warm(device_);
        Settings settings = quick_fox();
        const std::vector<std::function<void()>> changes{[] {},
                                                         [&] { settings.prompt = "an owl"; },
                                                         [&] { settings.negative = "brown"; },
                                                         [&] { settings.clip_skip = 2; },
                                                         [&] { settings.cfg = 1; },
                                                         [&] { settings.width = settings.height = 8; }};
        for (const auto& change : changes) {
            change();
            QCOMPARE(warm.draw(settings, unobserved()).rgb, Pipeline(device_).draw(settings, unobserved()).rgb);
        }
    }

    void guidesWithPromptsOfUnequalLength() {
        const std::unique_ptr<Model> model = open_model(test::starter);
        Residency residency(device_);
        const std::vector<float> x = test::noisy_latent(std::size_t{4} * 8 * 6);
        const auto denoised = [&](const std::string& prompt, const std::string& negative, double cfg) {
            Settings settings = quick_fox();
            std::tie(settings.prompt, settings.negative, settings.cfg) = std::tie(prompt, negative, cfg);
            return model->prompt(residency, settings, {})
                ->denoiser(residency, settings, std::array{2.0}, {})(x, 2.0, 0);
        };
        std::string story = "a fox";
        for (int i = 0; i < 30; ++i)
            story += ", on a blue background";

        const std::vector<float> guided = denoised(story, "red", 3);
        const std::vector<float> positive = denoised(story, "", 1);
        const std::vector<float> negative = denoised("red", "", 1);
        for (std::size_t i = 0; i < x.size(); ++i)
            QVERIFY(std::abs(guided[i] - (negative[i] + 3 * (positive[i] - negative[i]))) < 1e-3F);
    }

    void neverGivesAPictureWithNans() {
        const test::Scratch scratch;
        copy_with_nan(scratch / "denoiser", &Checkpoint::denoiser, "", "unet");
        copy_with_nan(scratch / "decoder", &Checkpoint::vae, "decoder.", "vae");
        Settings settings = quick_fox();
        for (const char* name : {"denoiser", "decoder"}) {
            settings.model = scratch / name;
            QCOMPARE(kind_thrown_by([&] { Pipeline(device_).draw(settings, unobserved()); }), Error::Kind::not_finite);
        }
    }

    void noticesThatANetworksFileWasReplaced() {
        const test::Scratch scratch;
        Settings settings = quick_fox();
        settings.model = scratch / "model";
        copy_with_nan(settings.model, &Checkpoint::vae, "decoder.", "vae");
        Pipeline pipeline(device_);
        QCOMPARE(kind_thrown_by([&] { pipeline.draw(settings, unobserved()); }), Error::Kind::not_finite);

        const std::filesystem::path file = "vae/diffusion_pytorch_model.safetensors";
        test::write_file(settings.model / file, test::read_file(test::starter / file));
        QCOMPARE(kind_thrown_by([&] { pipeline.draw(settings, unobserved()); }), std::nullopt);
    }

    void refusesWhatCannotFitBeforeTheFirstStep() {
        const Pipeline::Observer observer{[](Phase phase, int) { QCOMPARE(phase, Phase::loading); }};
        QCOMPARE(kind_thrown_by([&] { Pipeline(device_, {100'000}).draw(quick_fox(), observer); }),
                 Error::Kind::out_of_memory);
    }

    void stopsAtTheNextStep() {
        std::stop_source source;
        int last_step = 0;
        const Pipeline::Observer observer{[&](Phase, int step) {
            last_step = step;
            if (step == 1)
                source.request_stop();
        }};
        QCOMPARE(kind_thrown_by([&] { Pipeline(device_).draw(quick_fox(), observer, source.get_token()); }),
                 Error::Kind::cancelled);
        QCOMPARE(last_step, 1);
    }

    void explainsBadSettings() {
        const auto draw = [&](auto Settings::* field, const auto& value) {
            Settings settings = quick_fox();
            settings.*field = value;
            return Pipeline(device_).draw(settings, unobserved());
        };
        VERIFY_REFUSED(draw(&Settings::width, 513), "Use 512 or 520");
        VERIFY_REFUSED(draw(&Settings::height, 1), "Use 8 to 4096");
        VERIFY_REFUSED(draw(&Settings::cfg, std::nan("")), "cannot be nan");
        VERIFY_REFUSED(draw(&Settings::clip_skip, 4), "has 3 layers");
        VERIFY_REFUSED(draw(&Settings::prompt, std::string(50'000, 'a')), "too long");
        VERIFY_REFUSED(draw(&Settings::weighting, "A1111"), "a1111, comfyui, plain");
        VERIFY_REFUSED(draw(&Settings::noise, "pink"), "torch-cpu, philox");
        VERIFY_REFUSED(draw(&Settings::guidance_rescale, 1.5), "Use 0 to 1");
        VERIFY_REFUSED(draw(&Settings::variation_strength, -0.1), "Use 0 to 1");
    }

    void messagesSurviveAnyCutting() {
        QVERIFY(rc::check([](const std::string& prompt, std::uint64_t seed) {
            const Settings sent{.model = u8"Тест 模型 é", .prompt = prompt, .seed = seed};
            const std::vector<std::byte> one = message::frame(message::Generate{sent});
            std::vector<std::byte> stream = one;
            stream.insert(stream.end(), one.begin(), one.end());

            message::FrameReader reader;
            int received = 0;
            for (std::span rest(stream); !rest.empty();) {
                const std::size_t count = *rc::gen::inRange<std::size_t>(1, rest.size() + 1);
                reader.feed(rest.first(count));
                rest = rest.subspan(count);
                for (; const std::optional request = reader.next_request(); ++received)
                    RC_ASSERT(std::get<message::Generate>(*request).settings == sent);
            }
            RC_ASSERT(received == 2);
        }));
    }

    void strayTextOnThePipeIsAnError() {
        message::FrameReader reader;
        reader.feed(std::as_bytes(std::span("driver: hello")));
        QVERIFY_THROWS_EXCEPTION(Error, reader.next_reply());
    }
};

QTEST_APPLESS_MAIN(PipelineTest)
#include "pipeline_test.moc"
