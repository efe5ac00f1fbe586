#include "backends/api/winograd.h"
#include "render/forecast/forecast.h"
#include "render/nn/seeded_source.h"
#include "tests/render/engine/drawing.h"
#include "tests/render/engine/fake_devices.h"

#include <rapidcheck.h>

#include <numeric>
#include <thread>

using namespace tintype;
using namespace tintype::test;

namespace {

using Fit = PictureForecast::Fit;

const Settings small_picture{.model = starter, .prompt = "a fox", .steps = 2, .width = 64, .height = 64};

PictureForecast foreseen(Device& device, std::uint64_t limit, const Model& model, const Settings& settings) {
    Residency residency(device, {limit});
    Speeds speeds(device, limit);
    return forecast_picture(residency, speeds, model, settings);
}

double teraflops(const Graph& graph) {
    const auto view_of = [&](ValueId id) {
        return id == no_value ? View{}
                              : View{.rows = graph.value(id).shape.rows(), .cols = graph.value(id).shape.channels};
    };
    double flops = 0;
    for (const Graph::Node& node : graph.nodes())
        flops += flops_of({node.params, view_of(node.out), {view_of(node.in[0]), view_of(node.in[1])}});
    return flops / 1e12;
}

} // namespace

/// Times are held against real ones by `bench`. Here it is all that needs no clock.
class ForecastTest : public QObject {
    Q_OBJECT

    Scratch home_;

private slots:
    void initTestCase() { qputenv("TINTYPE_HOME", QString::fromStdU16String(home_.path().u16string()).toUtf8()); }

    void seeded_weights_keep_their_scale_in_every_type() {
        constexpr std::int64_t rows = 512, cols = 1024;
        for (const char* name : {"f16", "bf16", "f8", "q8_0", "q5_k", "q4_k"}) {
            nn::SeededSource source({nn::seeded_type(name)});
            const Weight::Part part = source.part("to_q.weight", rows, cols);
            QCOMPARE(part.dtype, nn::seeded_type(name));
            std::vector<float> values(rows * cols);
            decode(part.dtype, part.bytes.data(), values);
            const double sum = std::accumulate(values.begin(), values.end(), 0.0);
            const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
            QVERIFY2(std::abs(sum / rows) < 0.25, name);         // Of a row, whose own deviation is 1.
            QVERIFY2(std::abs(squares / rows - 1) < 0.15, name); // Sixteen even levels are 13% above.
        }
        nn::SeededSource mixed({DType::q4_k});
        QCOMPARE(mixed.part("conv1.weight", 256, 2304).dtype, DType::f16);
        QCOMPARE(mixed.part("to_q.weight", 320, 320).dtype, DType::f16);
        VERIFY_REFUSED(nn::seeded_type("q1"), "q4_k");
    }

    // By PyTorch's FlopCounterMode on diffusers' networks, with the keys and values that Tintype makes once.
    void published_models_do_their_published_work() {
        Device device = open_f32_processor();
        Residency residency(device);
        nn::SeededSource source({.blank = true});
        for (const auto& [name, side, cfg, expected] : {std::tuple{"sd15", 512, 7, 1.61},
                                                        {"sd21", 768, 7, 4.3},
                                                        {"sdxl", 1024, 1, 6.76},
                                                        {"vega", 1024, 1, 2.82},
                                                        {"zimage", 1024, 1, 55.12},
                                                        {"klein4b", 1024, 1, 34.82},
                                                        {"flux1", 1024, 1, 74.38}}) {
            const Settings settings{.prompt = "a fox", .steps = 1, .cfg = double(cfg), .width = side, .height = side};
            // PyTorch does these for both guidance halves: two convolutions, five linear layers and one attention.
            const double tokens = side * side / 64.0, width = 320;
            double work = cfg > 1 ? tokens * width * (2 * (2 * 9 + 5) * width + 4 * tokens) / 1e12 : 0;
            for (const Pass& pass : published_model(name, source)->passes(residency, settings))
                work += pass.stage == Stage::text_encoder ? 0 : pass.runs * teraflops(*pass.graph);
            QVERIFY2(std::abs(work / expected - 1) < 0.01, std::format("{}: {}", name, work).c_str());
        }
        QCOMPARE(device.peak_bytes(), 0);
    }

    void a_specimen_goes_by_winograd_only_if_its_op_can() {
        for (const auto& [inputs, suits] : {std::pair(1280, true), {2560, false}}) {
            const View out{DType::f16, 1024, 1280, 1280}, x{DType::f16, 1024, inputs, inputs};
            const Op op{Conv2d{1, 32, 32, 32, 32}, out, {x, {DType::f16, out.cols, inputs, inputs}}};
            const Op specimen = specimen_of(op, {.work = 1.6e10, .bytes = 1 << 30}).op;
            QCOMPARE_LT(specimen.out.cols, out.cols);
            QCOMPARE(Winograd::suits(specimen), suits);
        }
    }

    void a_specimen_is_small_and_stands_for_all_the_work() {
        QVERIFY(rc::check([] {
            const auto channels = [] { return std::int64_t{64} * *rc::gen::inRange(1, 64); };
            const std::int64_t rows = *rc::gen::inRange(1, 20'000), in = channels(), out = channels();
            const Op op{
                Linear{}, {DType::f16, rows, out, out}, {{{DType::f16, rows, in, in}, {DType::f16, out, in, in}}}};
            const auto [specimen, multiple] = specimen_of(op, {.work = 1e9, .bytes = 16 << 20});
            RC_ASSERT(flops_of(specimen) <= 1e9);
            RC_ASSERT(specimen.in[Linear::weight].cols == in && specimen.out.cols % column_multiple == 0);
            RC_ASSERT(std::abs(multiple * flops_of(specimen) / (2.0 * double(rows * in * out)) - 1) < 1e-9);
        }));
    }

    void the_forecast_is_what_a_picture_takes() {
        const std::unique_ptr<Model> model = open_model(starter);
        Device planning = open_f32_processor();
        const std::uint64_t overhead = planning.limits().overhead_bytes;
        const std::uint64_t ample = foreseen(planning, 0, *model, small_picture).peak_bytes;
        for (const auto& [limit, fit] :
             {std::pair{std::uint64_t{0}, Fit::fits}, {overhead + ample / 2, Fit::streams}}) {
            const PictureForecast forecast = foreseen(planning, limit, *model, small_picture);
            QCOMPARE(forecast.fit, fit);
            QVERIFY(forecast.first_seconds >= forecast.seconds);
            QVERIFY(forecast.seconds > 2 * forecast.step_seconds + forecast.decode_seconds);

            Device device = open_f32_processor();
            Pipeline pipeline(device, {limit});
            const Drawing drawing(pipeline, small_picture);
            const double ratio = double(forecast.peak_bytes) / double(device.peak_bytes());
            QVERIFY2(std::abs(ratio - 1) < 0.05, std::format("{} under {}", ratio, limit).c_str());
        }

        const std::uint64_t too_little = overhead + (64 << 10);
        QCOMPARE(foreseen(planning, too_little, *model, small_picture).fit, Fit::too_large);
        Pipeline refused(planning, {too_little});
        QVERIFY_THROWS_EXCEPTION(Error, Drawing(refused, small_picture));
    }

    void timings_are_kept_until_they_are_forgotten() {
        const View square{DType::f32, 64, 64, 64};
        const Op product{Linear{}, square, {square, square}};
        const auto timed = [&] {
            Device device = open_f32_processor();
            const double seconds = Speeds(device, 0).of(product);
            return std::pair{seconds, device.peak_bytes() > 0};
        };
        const double first = timed().first;
        QVERIFY(first > 0);
        QCOMPARE(timed(), std::pair(first, false));
        Speeds::forget_all();
        QVERIFY(timed().second);
    }

    void timings_of_a_busy_card_serve_until_it_is_idle() {
        const View square{DType::f32, 64, 64, 64};
        const auto seconds_beside = [&](std::chrono::milliseconds other_program) {
            Stingy card{.kind = DeviceKind::discrete};
            card.refuses_run = [&] {
                std::this_thread::sleep_for(other_program);
                return false;
            };
            Device device = card.open();
            return Speeds(device, 0).of(Op{Linear{}, square, {square, square}});
        };
        constexpr std::chrono::milliseconds game(30), nothing(0);
        const double busy = seconds_beside(game);
        QCOMPARE(seconds_beside(game), busy);
        const double idle = seconds_beside(nothing);
        QVERIFY(idle != busy);
        QCOMPARE(seconds_beside(game), idle);
    }
};

QTEST_APPLESS_MAIN(ForecastTest)
#include "forecast_test.moc"
