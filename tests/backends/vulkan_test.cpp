#include "backends/api/device.h"
#include "backends/vulkan/lowering.h"
#include "backends/vulkan/recording.h"

#include <QTest>

#include <cmath>
#include <numeric>
#include <random>

using namespace tintype;
using namespace tintype::vulkan;

namespace {

/// The first device's last tier. How ops are cut is the same in all.
struct Opened {
    explicit Opened(Pacing pacing = Pacing::normal)
        : gpu(0, list_adapters(Instance()).at(0).tiers.size() - 1), pipelines(gpu), tuning(gpu, pipelines, pacing) {}

    Gpu gpu;
    Pipelines pipelines;
    Tuning tuning;
};

View unplaced(std::int64_t rows, std::int64_t cols, DType dtype = DType::f16) {
    return {dtype, rows, cols, cols};
}

double total_flops(std::span<const Dispatch> dispatches) {
    return std::transform_reduce(dispatches.begin(), dispatches.end(), 0.0, std::plus(), std::mem_fn(&Dispatch::flops));
}

} // namespace

class VulkanTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        try {
            if (const auto devices = Backend("vulkan").devices(); devices.empty() || devices[0].tier_count == 0)
                QSKIP("(vulkan) There is no device, or the first cannot be used.");
        } catch (const Error& error) {
            QSKIP(qPrintable(QString("(vulkan) ") + error.what()));
        }
    }

    // That the parts give the right values is checked for all backends in backends_test.cpp.
    void keepsWithinTheBindingRange_data() {
        const View large = unplaced(74'240, 1024); // 145 MiB
        const View narrow = unplaced(large.rows, 8);
        const View vector = unplaced(1024, 1);
        const View statistics = unplaced(1, 64, DType::f32);
        QTest::addColumn<Op>("op");
        QTest::newRow("copy") << Op{Copy{}, large, {large}};
        QTest::newRow("gather") << Op{Gather{}, unplaced(3, 1024), {large, unplaced(3, 1, DType::i32)}};
        QTest::newRow("table") << Op{PrepareWeight{WeightKind::table}, large, {large}};
        const View part = unplaced(large.rows / 2, 1024, DType::f32);
        const View column = unplaced(part.rows, 1);
        QTest::newRow("expand") << Op{ExpandPart{}, part, {unplaced(part.rows, 1024, DType::q4_k)}};
        QTest::newRow("patch") << Op{PatchPart{PatchPart::Product::whole}, part, {part, part}};
        QTest::newRow("rescale") << Op{RescalePart{true}, part, {part, part, column}};
        QTest::newRow("linear") << Op{Linear{}, narrow, {large, unplaced(8, 1024)}};
        QTest::newRow("conv2d") << Op{Conv2d{1, 290, 256, 290, 256}, large, {narrow, unplaced(1024, 8)}};
        QTest::newRow("winograd") << Op{
            Conv2d{1, 290, 256, 290, 256}, large, {unplaced(large.rows, 128), unplaced(1024, 128)}};
        QTest::newRow("attention") << Op{Attention{1, 16, 1}, large, {large, unplaced(1, 1024), unplaced(1, 1024)}};
        QTest::newRow("statistics") << Op{GroupStatistics{1, 32}, statistics, {large}};
        QTest::newRow("group norm") << Op{GroupNorm{1, 32, 1e-5F}, large, {large, statistics, vector, vector}};
        QTest::newRow("row norm") << Op{RowNorm{1e-5F}, large, {large}};
        QTest::newRow("residual norm") << Op{
            RowNorm{1e-5F, false}, large, {large, vector, {}, unplaced(1, 1024), large}};
        QTest::newRow("rope") << Op{
            Rope{1e-5F}, large, {large, unplaced(128, 1), unplaced(large.rows, 128, DType::f32)}};
    }

    void keepsWithinTheBindingRange() {
        QFETCH(Op, op);
        const Opened opened;
        std::uint64_t bound = 0;
        for (const Dispatch& dispatch : lower(opened.gpu, opened.tuning, op).dispatches) {
            const std::uint64_t largest = std::ranges::max(dispatch.bindings, {}, &VkDescriptorBufferInfo::range).range;
            QCOMPARE_LE(largest, opened.gpu.adapter.properties.limits.maxStorageBufferRange);
            bound += largest;
        }
        QCOMPARE_GE(bound, std::uint64_t{145} << 20);
    }

    void refusesWhatCannotBeCut() {
        const Opened opened;
        const std::int64_t rows = opened.gpu.adapter.properties.limits.maxStorageBufferRange / 1024 + 1;
        const View keys = unplaced(rows, 512);
        const Op op{Attention{1, 8, 1}, unplaced(1, 512), {unplaced(1, 512), keys, keys}};
        QVERIFY_THROWS_EXCEPTION(Error, lower(opened.gpu, opened.tuning, op));
    }

    void cutsLongWorkByMeasuredSpeed() {
        const double normal = Opened().tuning.submission_flops();
        for (const auto& [pacing, limit] : {std::pair(Pacing::normal, normal), {Pacing::gentle, normal / 8}}) {
            const Opened opened(pacing);
            QCOMPARE(opened.tuning.submission_flops(), limit);

            constexpr std::int64_t width = 128;
            const View x = unplaced(std::llround(5 * normal / (2 * width * width)), width);
            const Op op{Linear{}, x, {x, unplaced(width, width)}};
            const std::vector dispatches = lower(opened.gpu, opened.tuning, op).dispatches;
            QCOMPARE(total_flops(dispatches), flops_of(op));
            for (const std::span submission : submissions_of(dispatches, limit))
                QCOMPARE_LE(total_flops(submission), limit);
        }
    }

    void hundredsOfProgramsKeepWithinTheOverhead() {
        Device device(Backend("vulkan"), 0);
        if (device.info().kind == DeviceKind::software)
            QSKIP("A software driver has no figure for its memory.");
        const Memory pinned = device.allocate(256 << 20, MemoryKind::pinned);
        const Memory memory = device.allocate(4 << 20);
        const View from{DType::f16, 1, 1024, 1024, memory.buffer.get()};
        const View to{DType::f16, 1, 1024, 1024, memory.buffer.get(), 4096};
        std::vector<Program> programs;
        for (int i = 0; i < 400; ++i) {
            device.copy(Queue::transfer, memory.at(1 << 20), pinned.at(), 1 << 20);
            device.run(programs.emplace_back(device.compile(std::vector(30, Op{Copy{}, to, {from}}))));
        }
        device.finish();
        const std::uint64_t overhead = device.memory_use().used_bytes - device.allocated_bytes();
        qInfo("%.1f MiB", static_cast<double>(overhead) / (1 << 20));
        QCOMPARE_LE(overhead, device.limits().overhead_bytes);
    }

    void goesByWinogradWhereTheOpTableExpectsIt() {
        const Opened opened;
        const View x = unplaced(std::int64_t{2} * 17 * 15, 128);
        const Op op{Conv2d{2, 17, 15, 17, 15}, unplaced(x.rows, 136), {x, unplaced(136, 128)}};
        const auto is_spreading = [](const Dispatch& each) { return each.kernel.shader == Shader::winograd_spread; };
        QCOMPARE(std::ranges::count_if(lower(opened.gpu, opened.tuning, op).dispatches, is_spreading), 2);
    }

    void fillsEachSubmission() {
        std::vector<Dispatch> dispatches;
        for (const double flops : {4, 0, 6, 1, 30, 5, 5})
            dispatches.push_back({.kernel{Shader::pointwise}, .flops = flops});
        std::vector<std::size_t> sizes;
        for (const std::span submission : submissions_of(dispatches, 10))
            sizes.push_back(submission.size());
        QCOMPARE(sizes, (std::vector<std::size_t>{3, 1, 1, 2}));
    }

    // The op table checks the two apart.
    void normalisesSmallGroupsInOneDispatchToTheSameBits_data() {
        QTest::addColumn<DType>("dtype");
        QTest::newRow("f16") << DType::f16;
        QTest::newRow("bf16") << DType::bf16;
    }

    void normalisesSmallGroupsInOneDispatchToTheSameBits() {
        QFETCH(DType, dtype);
        Device device(Backend("vulkan"), 0);
        std::vector<Memory> memories;
        std::minstd_rand random(std::uint32_t{1} + static_cast<std::uint32_t>(dtype));
        const auto noise = [&](std::int64_t rows, std::int64_t cols, DType type) {
            std::vector<float> values(rows * cols);
            std::ranges::generate(values, [&] { return std::normal_distribution<float>(1, 2)(random); });
            std::vector<std::byte> bytes(values.size() * size_of(type));
            encode(type, values, bytes.data());
            device.write(memories.emplace_back(device.allocate(bytes.size())).at(), bytes);
            return View{type, rows, cols, cols, memories.back().buffer.get()};
        };
        const auto contents = [&](const View& view) {
            std::vector<std::byte> bytes(view.rows * view.cols * size_of(view.dtype));
            device.read({view.buffer}, bytes);
            return bytes;
        };
        constexpr int rows = 2 * 1031;
        const View x = noise(rows, 80, dtype);
        const View weight = noise(80, 1, dtype);
        const View bias = noise(80, 1, dtype);
        const auto both = [&] {
            const View statistics = noise(2, 16, DType::f32);
            return std::array{
                Op{GroupStatistics{2, 8}, statistics, {x}},
                Op{GroupNorm{2, 8, 1e-5F, Activation::silu}, noise(rows, 80, dtype), {x, statistics, weight, bias}}};
        };
        const std::array together = both();
        const std::array apart = both();
        device.run(device.compile(together));
        for (const Op& op : apart)
            device.run(device.compile({&op, 1}));

        const Opened opened;
        QCOMPARE(lower(opened.gpu, opened.tuning, together).size(), 1U);
        QVERIFY(contents(together[0].out) == contents(apart[0].out));
        QVERIFY(contents(together[1].out) == contents(apart[1].out));
    }
};

QTEST_APPLESS_MAIN(VulkanTest)
#include "vulkan_test.moc"
