#include "backends/gpu/lowering.h"
#include "backends/gpu/tile_choice.h"

#include <QTemporaryDir>
#include <QTest>

#include <map>

using namespace tintype;
using namespace tintype::gpu;

namespace {

constexpr int multiprocessors = 20;

/// A card with a small and a large tile, on which nothing runs. A kernel is the address of its name.
class PaperCard final : public Driver {
public:
    explicit PaperCard(std::string name) : name_(std::move(name)) {
        runtime_.load_module = [](Module*, const void*) { return 0; };
        runtime_.find_global = [](Address*, std::size_t*, Module, const char*) { return 0; };
        runtime_.find_function = [](Function* function, Module, const char* wanted) {
            static std::map<std::string, char> names;
            *function = reinterpret_cast<Function>(&names[wanted]);
            return 0;
        };
        runtime_.resident_blocks = [](int*, Function, int, std::size_t) { return 0; };
        runtime_.copy_to_host = [](void*, Address, std::size_t, Stream) { return 0; };
        runtime_.copy_to_device = [](Address, const void*, std::size_t, Stream) { return 0; };
        runtime_.finish_stream = [](Stream) { return 0; };
    }

    const Runtime& runtime() const override { return runtime_; }
    Card card() const override { return {multiprocessors, 64 << 10, 1e12, name_}; }
    const void* kernel_image(DType /*activations*/) const override { return nullptr; }
    Tiles tiles(DType /*activations*/) const override { return {{{128, 128, 32, 2, 2, 2}, {64, 64, 32, 2, 2, 2}}, {}}; }
    void check(Status /*status*/) const override {}
    void allow_shared_memory(Function /*function*/, int /*bytes*/) const override {}
    std::shared_ptr<const Address> allocate(std::uint64_t /*bytes*/) override { return std::make_shared<Address>(256); }

private:
    std::string name_;
    Runtime runtime_{};
};

/// Chooses for a card on which a multiply-add takes so many times as long in the large tile as in the small one.
struct Chooser {
    Chooser(const std::string& name, double large_slowness) : card(name), slowness(large_slowness) {}

    double seconds_of(const Launch& launch) {
        ++timings;
        ProductArguments p{};
        std::memcpy(&p, launch.arguments.data(), sizeof p);
        if (launch.function == kernels.add_partial_sums)
            return 2e-6 + 1e-12 * p.splits * p.rows * p.outputs;
        const bool large = launch.function == kernels.products.front().function;
        const double block = (large ? slowness * 128 * 128 : 64 * 64) * p.inputs * 1e-12;
        return 2e-6 + static_cast<double>(divide_up(launch.grid[0], multiprocessors)) * block;
    }

    const ProductTimes& timed() {
        const auto stopwatch = [&](std::span<const Launch> launches) {
            const double seconds = static_cast<double>(launches.size()) * seconds_of(launches.front());
            return seconds + (timings > prompt_answers ? waiting : 0);
        };
        return times ? *times : times.emplace(card, nullptr, kernels, stopwatch);
    }

    /// The tile's side, and the splits.
    std::pair<int, int> operator()(const ProductArguments& p) {
        const auto [kernel, splits] = choose_product(kernels, std::bind_front(&Chooser::timed, this), p);
        return {kernel->tile.rows, splits};
    }

    /// Of a convolution over a square picture; 0 if it goes directly.
    std::int64_t winograd_parts(int side, std::int64_t channels) {
        const View x{DType::f16, std::int64_t{side} * side, channels, channels};
        const Op op{Conv2d{1, side, side, side, side}, x, {x, {DType::f16, channels, channels, channels}}};
        return std::ranges::count(lower(kernels, std::bind_front(&Chooser::timed, this), op).launches,
                                  kernels.winograd_spread, &Launch::function);
    }

    PaperCard card;
    double slowness;
    KernelSet kernels{card, nullptr, DType::f16};
    std::optional<ProductTimes> times;
    double waiting = 0;     ///< For another program, or for the driver.
    int prompt_answers = 0; ///< Before the waiting starts.
    int timings = 0;
};

constexpr ProductArguments square{.rows = 4096, .outputs = 4096, .inputs = 1024, .taps = 1};

class TileChoiceTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> home_;

private slots:
    void init() { qputenv("TINTYPE_HOME", home_.emplace().path().toUtf8()); }

    static void eachCardGetsTheTileThatIsFasterOnIt() {
        QCOMPARE(Chooser("one", 0.8)(square), std::pair(128, 1));
        QCOMPARE(Chooser("another", 1.2)(square), std::pair(64, 1));
    }

    static void aCardIsTimedOnce() {
        Chooser first("card", 0.8), later("card", 1.2);
        QCOMPARE(first(square).first, 128);
        QCOMPARE_GT(first.timings, 0);
        QCOMPARE(later(square).first, 128);
        QCOMPARE(later.timings, 0);
    }

    static void whatWasTimedOnABusyCardServesUntilItIsIdle() {
        Chooser busy("card", 0.8), idle("card", 1.2), busy_again("card", 0.8);
        busy.waiting = busy_again.waiting = 2e-3;
        QCOMPARE(busy(square).first, 128);
        QCOMPARE(idle(square).first, 64);
        QCOMPARE(busy_again(square).first, 64);
        QCOMPARE(busy_again.timings, 0);
    }

    static void aPauseOfTheOtherProgramIsNotTakenForItsEnd() {
        Chooser first("card", 0.8), later("card", 1.2);
        first.waiting = later.waiting = 2e-3;
        later.prompt_answers = 3;
        QCOMPARE(first(square).first, 128);
        QCOMPARE(later(square).first, 128);
    }

    static void aCardThatAlwaysAnswersLateIsTimedOnce() {
        Chooser first("card", 0.8), later("card", 1.2);
        first.waiting = 2e-3;
        later.waiting = 1e-3;
        QCOMPARE(first(square).first, 128);
        QCOMPARE(later(square).first, 128);
        QCOMPARE(later.timings, 1);
    }

    static void aDeepSumForFewTilesIsSplitUnlessItIsGated() {
        Chooser choose("card", 0.5);
        // Four tiles leave four fifths of the card idle.
        ProductArguments deep{.rows = 256, .outputs = 256, .inputs = 1280, .taps = 9};
        QCOMPARE(choose(deep), std::pair(128, 5));
        deep = {.rows = 256, .outputs = 128, .inputs = 11520, .taps = 1, .gated = 1};
        QCOMPARE(choose(deep), std::pair(64, 1));
    }

    static void aSmallProductTimesNothing() {
        Chooser choose("card", 0.5);
        QCOMPARE(choose({.rows = 130, .outputs = 320, .inputs = 328, .taps = 1}), std::pair(64, 1));
        QCOMPARE_GT(choose({.rows = 77, .outputs = 8, .inputs = 5120, .taps = 1}).second, 1);
        QCOMPARE(choose.timings, 0);
    }

    static void onlyALastWaveThatLeavesHalfTheCardIdleIsHalved() {
        const Chooser chooser("card", 1);
        constexpr AttentionTile tall{64, 1, 4, 32, 64, 4, false}, low{64, 1, 4, 16, 64, 4, false};
        QCOMPARE(tiles_to_halve(chooser.kernels, tall, 2 * multiprocessors + 10), 10);
        QCOMPARE(tiles_to_halve(chooser.kernels, tall, 2 * multiprocessors + 11), 0);
        QCOMPARE(tiles_to_halve(chooser.kernels, tall, 2 * multiprocessors), 0);
        QCOMPARE(tiles_to_halve(chooser.kernels, low, 2 * multiprocessors + 10), 0);
    }

    static void winogradIsForCardsWhoseArithmeticIsSlowBesideTheirMemory() {
        // Its 4,096 squares take 32 KiB each, and a part has 32 MiB.
        QCOMPARE(Chooser("slow", 1).winograd_parts(128, 512), 4);
        QCOMPARE(Chooser("fast", 0.05).winograd_parts(128, 512), 0);
        QCOMPARE(Chooser("slow", 1).winograd_parts(128, 64), 0);
    }

    static void theTestOfADeviceGoesByWinogradUntimed() {
        Chooser choose("fast", 0.05);
        QCOMPARE(choose.winograd_parts(24, 128), 2);
        QCOMPARE(choose.timings, 0);
    }
};

} // namespace

QTEST_GUILESS_MAIN(TileChoiceTest)
#include "tile_choice_test.moc"
