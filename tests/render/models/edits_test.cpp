#include "render/canvas/edges.h"
#include "render/canvas/pixels.h"
#include "render/canvas/tiles.h"
#include "render/models/vae/open_vae.h"
#include "render/pipeline/snapshot.h"
#include "render/pipeline/stamps.h"
#include "render/plan/bands.h"
#include "tests/render/models/small_cases.h"

#include <rapidcheck.h>

using namespace tintype;
using test::psnr;

namespace {

const std::filesystem::path edits = test::source_dir / "tests/reference/edits";

Pixels noisy_picture(int width, int height, unsigned seed) {
    Pixels picture = Pixels::black(width, height);
    std::ranges::generate(picture.rgb, std::minstd_rand(seed + 1));
    return picture;
}

void paint(Pixels& mask, const Rect& box) {
    for (int y = box.y; y < box.y + box.height; ++y)
        std::fill_n(mask.at(box.x, y), 3 * box.width, 255);
}

double distance_to(const Rect& box, int x, int y) {
    return std::hypot(x - std::clamp(x, box.x, box.x + box.width - 1),
                      y - std::clamp(y, box.y, box.y + box.height - 1));
}

} // namespace

/// Work on a picture, against diffusers, spandrel, Pillow and OpenCV.
class EditsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch;
    test::SmallCases cases{{edits / "cases.json"}};
    Device processor = test::open_f32_processor();

    std::vector<std::uint8_t> draw(const Settings& settings) {
        Pipeline pipeline(processor);
        return test::Drawing(pipeline, settings, true, {}, test::pictures_for(settings)).rgb;
    }

private slots:
    void initTestCase() { qputenv("TINTYPE_HOME", QByteArray::fromStdString(to_utf8(scratch / "home"))); }

    void matchesItsReference_data() const { cases.add_rows(); }
    void matchesItsReference() const { cases.check_row(); }

    static void edgesAreOpenCvsAndResizingIsPillows() {
        const Pixels picture = test::read_png(edits / "other.png");
        QVERIFY(canny_edges(picture, {150, 400}).rgb == test::read_png(edits / "other-edges.png").rgb);
        QCOMPARE_GE(psnr(resized(picture, 23, 101).rgb, test::read_png(edits / "other-23x101.png").rgb), 60);
    }

    static void onlyTheMaskAndItsFeatherChange() {
        QVERIFY(rc::check([] {
            const int width = *rc::gen::inRange(1, 150), height = *rc::gen::inRange(1, 150);
            Rect box{*rc::gen::inRange(0, width), *rc::gen::inRange(0, height)};
            box.width = *rc::gen::inRange(1, width - box.x + 1);
            box.height = *rc::gen::inRange(1, height - box.y + 1);
            const Margins margins{.left = *rc::gen::element(0, 0, 9)};
            const Settings settings{
                .width = 8 * *rc::gen::inRange(1, 9),
                .height = 8 * *rc::gen::inRange(1, 9),
                .source = {"a", 1, "b", margins, *rc::gen::inRange(0, 33), *rc::gen::arbitrary<bool>()}};
            GivenPictures given{noisy_picture(width, height, 1), Pixels::black(width, height)};
            paint(given.mask, box);
            const Pixels result = Canvas(settings, given).finished(Pixels::black(settings.width, settings.height));
            RC_ASSERT(result.width == width + margins.left && result.height == height);
            const double reach = 1.02 * (settings.source.feather + 1);
            for (int y = 0; y < height; ++y) {
                for (int x = -margins.left; x < width; ++x) {
                    const double away =
                        std::min(distance_to(box, x, y), margins.left > 0 ? std::max(x + 1.0, 0.0) : HUGE_VAL);
                    const std::span colour(result.at(x + margins.left, y), 3);
                    RC_ASSERT(away > 0 || std::ranges::max(colour) == 0);
                    RC_ASSERT(away < reach || std::ranges::equal(colour, std::span(given.image.at(x, y), 3)));
                }
            }
        }));
    }

    static void theModelSeesOnlyTheSurroundingsOfASmallMask() {
        GivenPictures given{noisy_picture(2000, 1000, 2), Pixels::black(1000, 500)}; // A mask is stretched to fit.
        paint(given.mask, {900, 10, 50, 25});
        const Settings settings{.source = {.image = "a", .mask = "b", .feather = 0, .only_masked = true}};
        const Pixels part = Canvas(settings, given).part();
        QCOMPARE(part.width, part.height);
        QVERIFY(part.width > 100 && part.width < 200);
        given.mask = Pixels::black(1, 1);
        VERIFY_REFUSED(Canvas(settings, given), "nothing to repaint");
    }

    static void tilesOfOnePictureGiveItBack() {
        QVERIFY(rc::check([] {
            const Pixels picture = noisy_picture(2 * *rc::gen::inRange(1, 90), 2 * *rc::gen::inRange(1, 90), 3);
            const Tiling tiling{2 * *rc::gen::inRange(8, 40), *rc::gen::inRange(2, 9), 2, *rc::gen::arbitrary<bool>()};
            Pixels laid = noisy_picture(picture.width, picture.height, 4);
            std::vector planes = to_planes(laid);
            for (const Tile& tile : tiles_of(picture.width, picture.height, tiling)) {
                RC_ASSERT(std::max(tile.width, tile.height) <= tiling.side && (tile.x | tile.y | tile.width) % 2 == 0);
                RC_ASSERT(tile.x == 0 || tile.left_overlap >= tiling.overlap - 1);
                tile.lay(cropped(picture, tile), laid);
                tile.lay(to_planes(cropped(picture, tile)), planes, picture.width, picture.height);
            }
            RC_ASSERT(laid.rgb == picture.rgb && planes == to_planes(picture));
        }));
    }

    void anEncoderInBandsGivesTheWholeOnesLatent() {
        for (const char* name : {"sd1-image", "tiny-image"}) {
            const Settings settings = cases.settings(name);
            Graph graph(DType::f32);
            const Array picture(processor, {1, 104, 24, 8}, DType::f32);
            picture.write_planes(to_planes(noisy_picture(24, 104, 5)));
            graph.output((*vae::open_encoder(settings.model, {}))(graph.input(picture.shape())));
            Residency residency(processor);
            const std::vector whole = residency.evaluate(Stage::decoder, graph, {picture}).read();
            const std::vector banded =
                evaluate_in_bands(residency, Stage::decoder, graph, picture, least_band_bytes(graph)).read();
            QVERIFY(std::ranges::equal(whole, banded, [](float a, float b) { return std::abs(a - b) < 1e-3F; }));
        }
    }

    void aHiresPassGoesOnFromAnyPause() {
        Settings settings = cases.settings("hires-lanczos", {{"sampler", "dpmpp_2m"}});
        const std::vector expected = draw(settings);
        Pipeline pipeline(processor);
        for (int pause = 1; pause < settings.total_steps(); ++pause) {
            SamplerState state;
            const auto interrupt = [&](Phase phase, int done) {
                if (phase == Phase::sampling && done == pause)
                    throw Error(Error::Kind::cancelled, "Paused.");
            };
            QVERIFY_THROWS_EXCEPTION(Error, pipeline.draw(settings, state, {interrupt}, {}));
            state =
                from_snapshot(to_snapshot(state, settings, picture_stamp(settings)), settings, picture_stamp(settings));
            QCOMPARE(steps_done(state, settings), pause);
            QVERIFY(pipeline.draw(settings, state, {[](Phase, int) {}}, {}).rgb == expected);
        }
        const std::string stamp = picture_stamp(settings);
        settings.hires.strength = 0.7;
        QVERIFY(picture_stamp(settings) != stamp);
    }

    // The starter has learnt a picture of 128 pixels, and is shown nine such.
    void diffusionInTilesKeepsThePictureAndShowsNoSeams() {
        Pipeline pipeline(processor);
        Settings settings{.model = test::starter, .prompt = "a fox", .steps = 6, .cfg = 3, .width = 128, .height = 128};
        const GivenPictures given{{128, 128, test::Drawing(pipeline, settings).rgb}};
        settings.width = settings.height = 272;
        settings.steps = 2;
        settings.source = {.image = "fox", .strength = 0.2};
        const std::vector whole = test::Drawing(pipeline, settings, false, {}, given).rgb;
        settings.tile = 128;
        const std::vector tiled = test::Drawing(pipeline, settings, true, {}, given).rgb;
        QVERIFY(tiled != whole);
        const std::vector enlarged = resized(given.image, 272, 272).rgb;
        QCOMPARE_GE(psnr(tiled, enlarged), psnr(whole, enlarged));
        for (std::size_t i = 3; i < std::size_t{3} * 272; ++i) // A row of the plain sky, which crosses three tiles.
            QCOMPARE_LE(std::abs(tiled[3 * 272 * 16 + i] - tiled[3 * 272 * 16 + i - 3]), 2);
    }

    void controlsSurviveStreamingAndTurns() {
        const Settings settings = cases.settings("sd1-two-controls");
        Pipeline streaming(processor, {.stream_denoiser = true});
        QVERIFY(test::Drawing(streaming, settings, false, {}, test::pictures_for(settings)).rgb == draw(settings));
    }

    void anInpaintingModelDrawsFromNothingToo() {
        const std::vector drawn = draw(cases.settings("sd1-nine", {{"image", ""}, {"mask", ""}}));
        QCOMPARE(drawn.size(), 3U * 64 * 48);
        QVERIFY(std::ranges::min(drawn) < std::ranges::max(drawn));
    }

    void whatDoesNotFitSaysWhy() {
        const Settings xl = cases.settings("sdxl-union");
        Settings settings = cases.settings("sd1-control");
        settings.parts.controls = xl.parts.controls;
        VERIFY_REFUSED(draw(settings), "is a ControlNet for SDXL");
        settings.model = cases.settings("zimage-image").model;
        VERIFY_REFUSED(draw(settings), "no ControlNet for Z-Image");
        settings = cases.settings("sd1-control");
        settings.model = test::starter;
        VERIFY_REFUSED(draw(settings), "has other blocks than the UNet");
        settings = xl;
        settings.parts.controls[0].mode.clear();
        VERIFY_REFUSED(draw(settings), "one of: pose, depth");
        VERIFY_REFUSED(draw(cases.settings("sd1-image", {{"reference", {"tall.png"}}})), "reads no reference pictures");
        VERIFY_REFUSED(draw(cases.settings("sd1-image", {{"upscaler", "checkpoint.safetensors"}})), "not an upscaler");
        VERIFY_REFUSED(draw(cases.settings("sd1-mask", {{"hires", 2}})), "has no hires pass");
        settings = cases.settings("compact");
        settings.upscaler =
            test::write_model(scratch / "swin.safetensors", {{"conv_first.weight", {60, 3, 3, 3}},
                                                             {"layers.0.residual_group.blocks.0.norm1.weight", {60}}});
        VERIFY_REFUSED(draw(settings), "a SwinIR network");
    }
};

QTEST_APPLESS_MAIN(EditsTest)
#include "edits_test.moc"
