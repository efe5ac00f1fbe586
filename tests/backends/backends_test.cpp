#include "render/check/trial.h"

#include <QTest>

#include <cmath>
#include <format>
#include <functional>

using namespace tintype;

namespace {

/// Changes an op, or adds others after it, as a faulty backend might.
using Sabotage = std::function<void(std::vector<Op>& program, const std::function<View(float)>& constant)>;

/// One row for every tier of every device, and for a backend that has none, a row that says why.
void add_tiers() {
    QTest::addColumn<QString>("backend");
    QTest::addColumn<std::size_t>("index");
    QTest::addColumn<std::size_t>("tier");
    QTest::addColumn<QString>("absent");
    for (const char* name : {"cpu", "cuda", "vulkan"}) {
        std::vector<DeviceInfo> devices;
        QString absent = "No device was found.";
        try {
            devices = Backend(name).devices();
        } catch (const Error& error) {
            QVERIFY2(std::string_view(name) != "cpu", error.what());
            absent = error.what();
        }
        if (devices.empty())
            QTest::newRow(name) << name << std::size_t{0} << std::size_t{0} << absent;
        for (std::size_t index = 0; index < devices.size(); ++index) {
            const DeviceInfo& info = devices[index];
            if (info.tier_count == 0)
                QTest::addRow("%s %zu", name, index)
                    << name << index << std::size_t{0} << QString::fromUtf8(info.reason.view());
            for (std::size_t tier = 0; tier < info.tier_count; ++tier)
                QTest::newRow(std::format("{} {} {}", name, index, info.tiers.at(tier).name.view()).c_str())
                    << name << index << tier << QString();
        }
    }
}

#define OPEN_DEVICE(device)                                                                                            \
    QFETCH(QString, backend);                                                                                          \
    QFETCH(std::size_t, index);                                                                                        \
    QFETCH(std::size_t, tier);                                                                                         \
    QFETCH(QString, absent);                                                                                           \
    if (!absent.isEmpty())                                                                                             \
        QSKIP(qPrintable(absent));                                                                                     \
    Device device(Backend(backend.toStdString()), index, tier)

std::vector<std::byte> counting_bytes(std::size_t count) {
    std::vector<std::byte> bytes(count);
    for (std::size_t i = 0; i < count; ++i)
        bytes[i] = static_cast<std::byte>(i % 251);
    return bytes;
}

View window(View view, std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) {
    view.offset += (row * view.stride + col) * size_of(view.dtype);
    view.rows = rows;
    view.cols = cols;
    return view;
}

Op copy_over(const View& target, const View& source) {
    return {Copy{}, target, {window(source, 0, 0, target.rows, target.cols)}};
}

Op scale(const View& target, const View& factor) {
    return {Elementwise{Elementwise::Combine::multiply}, target, {target, window(factor, 0, 0, 1, target.cols)}};
}

} // namespace

class BackendsTest : public QObject {
    Q_OBJECT

private slots:
    void passesTheOpTable_data() { add_tiers(); }
    void passesTheOpTable() {
        OPEN_DEVICE(device);
        // A software driver is slow, and its tiers share their wide kernels.
        const bool wide = device.tier().wide && (device.info().kind != DeviceKind::software || tier == 0);
        const std::vector<OpResult> results =
            check_ops(device, {}, {}, wide ? CheckedTypes::all : CheckedTypes::ordinary);
        std::size_t expected = 0;
        for (const auto cases : {check::light_cases, check::heavy_cases, check::weight_cases})
            for (const check::Case& test : cases())
                expected += (test.exceeds_f16 && device.tier().activations == DType::f16 ? 0 : 1) + (wide ? 1 : 0);
        QCOMPARE(results.size(), expected);
        std::string failures;
        for (const OpResult& result : results)
            if (!result.passed())
                failures += std::format("\n{}: {:.2e} of {:.2e}; {}", result.name, result.error, result.tolerance,
                                        result.fault);
        QVERIFY2(failures.empty(), failures.c_str());
        QCOMPARE(device.allocated_bytes(), 0U);
    }

    void filtersCasesByName() {
        Device device(Backend("cpu"), 0);
        const std::vector<OpResult> results = check_ops(device, "copy 77x");
        QCOMPARE(results.size(), 1U);
        QCOMPARE(results[0].name, "copy 77x72");
        QVERIFY(check_ops(device, "no such case").empty());
    }

    void reportsProgressAndCanBeCancelled() {
        Device device(Backend("cpu"), 0);
        std::vector<std::pair<int, int>> calls;
        const auto progress = [&](int done, int total) {
            calls.emplace_back(done, total);
            if (done == 2)
                throw failure("Enough.");
        };
        QVERIFY_THROWS_EXCEPTION(Error, check_ops(device, "copy ", progress));
        QCOMPARE(calls, (std::vector<std::pair<int, int>>{{1, 5}, {2, 5}}));
    }

    void selfTestCatchesAWrongKernel_data() {
        QTest::addColumn<QString>("kernel");
        QTest::addColumn<float>("factor");
        QTest::newRow("none") << "none" << 1.1F;
        for (const char* kernel : {"linear", "conv2d", "attention"})
            for (const float factor : {1.1F, std::nanf("")})
                QTest::addRow("%s times %g", kernel, factor) << kernel << factor;
    }

    void selfTestCatchesAWrongKernel() {
        QFETCH(QString, kernel);
        QFETCH(float, factor);
        static const BackendTable cpu = Backend("cpu").table();
        static std::string spoiled;
        static View factors;
        static View scratch;
        BackendTable table = cpu;
        table.compile = [](Context* context, const Op* ops, std::size_t count, Recording** recording) {
            std::vector program(ops, ops + count);
            if (name_of(ops->params) == spoiled)
                program.emplace_back(scale(ops->out, factors)).scratch = scratch;
            return cpu.compile(context, program.data(), program.size(), recording);
        };
        Device device(Backend("spoiled", table), 0);
        const DType dtype = device.tier().activations;
        std::vector<std::byte> bytes(1024 * size_of(dtype));
        encode(dtype, std::vector(1024, factor), bytes.data());
        const Memory memory = device.allocate(bytes.size());
        device.write(memory.at(), bytes);
        const Memory scratch_memory = device.allocate(1 << 20);
        scratch.buffer = scratch_memory.buffer.get();
        spoiled = kernel.toStdString();
        factors = {dtype, 1, 1024, 1024, memory.buffer.get()};

        const std::vector<OpResult> results = self_test(device);
        QCOMPARE(results.size(), 14U);
        for (const OpResult& result : results)
            QVERIFY2(result.passed() != result.name.starts_with(spoiled), result.name.c_str());
    }

    void tableCatchesFaults_data() {
        QTest::addColumn<Sabotage>("sabotage");
        QTest::addColumn<QString>("verdict");
        const auto row = [](const char* name, const char* verdict, const Sabotage& sabotage) {
            QTest::newRow(name) << sabotage << verdict;
        };
        row("nothing", "passed", [](auto& ops, auto& constant) { ops.push_back(scale(ops[0].out, constant(1))); });
        row("two per cent", "inexact",
            [](auto& ops, auto& constant) { ops.push_back(scale(ops[0].out, constant(1.02F))); });
        row("a few elements", "row 100, column",
            [](auto& ops, auto& constant) { ops.push_back(scale(window(ops[0].out, 100, 64, 1, 8), constant(1.5F))); });
        row("a row left out", "row 129, column 0 is", [](auto& ops, auto&) { --ops[0].out.rows; });
        row("a read between rows", "nan instead of",
            [](auto& ops, auto&) { ops[0].in[Linear::x] = window(ops[0].in[Linear::x], 0, 8, 130, 328); });
        row("a write before", "before the output",
            [](auto& ops, auto& constant) { ops.push_back(copy_over(window(ops[0].out, 0, -8, 1, 8), constant(0))); });
        row("a write after", "after the output",
            [](auto& ops, auto& constant) { ops.push_back(copy_over(window(ops[0].out, 130, 0, 1, 8), constant(0))); });
        row("a write between rows", "between the rows of the output",
            [](auto& ops, auto& constant) { ops.push_back(copy_over(window(ops[0].out, 5, 320, 1, 8), constant(0))); });
        row("a write before the scratch", "before the scratch", [](auto& ops, auto& constant) {
            View scratch = ops[0].scratch;
            scratch.dtype = ops[0].out.dtype;
            ops.push_back(copy_over(window(scratch, 0, -8, 1, 8), constant(0)));
        });
        row("state kept between runs", "second run", [](auto& ops, auto& constant) {
            ops.push_back(scale(window(ops[0].in[Linear::x], 0, 0, 1, 8), constant(2)));
        });
    }

    void tableCatchesFaults() {
        QFETCH(Sabotage, sabotage);
        QFETCH(QString, verdict);
        Device device(Backend("cpu"), 0);
        const DType dtype = device.tier().activations;
        const std::vector<check::Case> cases = check::heavy_cases();
        const auto found = std::ranges::find(cases, "linear 130x328->320 residual", &check::Case::name);
        QVERIFY(found != cases.end());
        const check::Problem problem(*found, dtype);
        check::Trial trial(device, problem, check::Spacing::sliced);

        std::vector<std::byte> bytes(320 * size_of(dtype));
        const Memory memory = device.allocate(bytes.size());
        std::vector program{trial.op()};
        sabotage(program, [&](float value) {
            encode(dtype, std::vector(320, value), bytes.data());
            device.write(memory.at(), bytes);
            return View{dtype, 1, 320, 320, memory.buffer.get()};
        });
        const Memory scratch = device.allocate(device.scratch_bytes(program.back()));
        if (program.size() > 1)
            program.back().scratch.buffer = scratch.buffer.get();

        std::string said;
        try {
            const OpResult result = trial.judge(program);
            said = (result.passed() ? "passed" : result.fault) + (result.error > result.tolerance ? "; inexact" : "");
        } catch (const Error& error) {
            said = error.what();
        }
        QVERIFY2(QString::fromStdString(said).contains(verdict), said.c_str());
    }

    void describesTheProcessor() {
        const std::vector<DeviceInfo> devices = Backend("cpu").devices();
        QCOMPARE(devices.size(), 1U);
        const DeviceInfo& info = devices[0];
        QCOMPARE(info.kind, DeviceKind::cpu);
        QVERIFY(!info.name.view().empty());
        QCOMPARE(info.tiers.at(info.tier_count - 1).activations, DType::f32);
        QCOMPARE(info.tiers[0].manner.view().find("bf16") != std::string_view::npos,
                 info.tiers[0].activations == DType::bf16);
    }

    void refusesAnUnknownBackendOrTier() {
        QVERIFY_THROWS_EXCEPTION(Error, Backend("abacus"));
        QVERIFY_THROWS_EXCEPTION(Error, Device(Backend("cpu"), 0, 3));
    }

    void readsWhatWasWritten_data() { add_tiers(); }
    void readsWhatWasWritten() {
        OPEN_DEVICE(device);
        const std::vector<std::byte> sent = counting_bytes((9 << 20) + 3); // More than is staged at once.
        const Memory memory = device.allocate(sent.size() + 5);
        device.write(memory.at(5), sent);
        std::vector<std::byte> received(sent.size() - 7);
        device.read(memory.at(12), received);
        QVERIFY(std::ranges::equal(received, std::span(sent).subspan(7)));
    }

    void keepsPostsApartUntilTheyArrive_data() { add_tiers(); }
    void keepsPostsApartUntilTheyArrive() {
        OPEN_DEVICE(device);
        constexpr std::size_t part = 700'001, parts = 13; // They fill the staging twice over.
        const std::vector<std::byte> sent = counting_bytes(parts * part);
        const Memory memory = device.allocate(sent.size());
        for (std::size_t first = 0; first < sent.size(); first += part)
            device.post(memory.at(first), std::span(sent).subspan(first, part));
        QVERIFY(std::ranges::equal(device.peek(memory.at(3), part), std::span(sent).subspan(3, part)));
        QVERIFY(std::ranges::equal(device.peek(memory.at(), sent.size()), sent));
    }

    void ordersQueuesByEvents_data() { add_tiers(); }
    void ordersQueuesByEvents() {
        OPEN_DEVICE(device);
        const std::vector<std::byte> sent = counting_bytes(8 << 20);
        const Memory from = device.allocate(sent.size(), MemoryKind::pinned);
        const Memory to = device.allocate(sent.size(), MemoryKind::pinned);
        const Memory first = device.allocate(sent.size());
        const Memory second = device.allocate(sent.size());
        QVERIFY(first.host.empty());
        std::ranges::copy(sent, from.host.begin());
        const Event uploaded = device.create_event();
        const Event downloaded = device.create_event();
        device.wait(downloaded); // Never recorded, and so reached.

        device.copy(Queue::transfer, first.at(), from.at(), sent.size());
        device.record(Queue::transfer, uploaded);
        device.wait(Queue::compute, uploaded);
        device.copy(Queue::compute, second.at(), first.at(), sent.size());
        device.copy(Queue::compute, to.at(), second.at(), sent.size());
        device.record(Queue::compute, downloaded);
        device.wait(downloaded);
        QVERIFY(std::ranges::equal(to.host, sent));
    }

    // As weights are streamed: the host runs ahead, and records events again before they are reached.
    void streamsThroughTwoSlots_data() { add_tiers(); }
    void streamsThroughTwoSlots() {
        OPEN_DEVICE(device);
        constexpr std::int64_t blocks = 12, rows = 256, cols = 1024;
        const DType dtype = device.tier().activations;
        const std::size_t bytes = rows * cols * size_of(dtype);
        const Memory source = device.allocate(blocks * bytes, MemoryKind::pinned);
        const Memory results = device.allocate(blocks * bytes);
        const std::array places{device.allocate(bytes), device.allocate(bytes)};
        const std::array consumed{device.create_event(), device.create_event()};
        const Event filled = device.create_event();
        std::vector<Memory> scratches;
        std::vector<Program> programs;
        for (std::int64_t i = 0; i < blocks; ++i) {
            encode(dtype, std::vector(rows * cols, static_cast<float>(i + 1)), &source.host[i * bytes]);
            Op op{Copy{},
                  {dtype, rows, cols, cols, results.buffer.get(), i * bytes},
                  {View{dtype, rows, cols, cols, places.at(i % 2).buffer.get()}}};
            op.scratch.buffer = scratches.emplace_back(device.allocate(device.scratch_bytes(op))).buffer.get();
            programs.push_back(device.compile({&op, 1}));
        }
        for (std::int64_t i = 0; i < blocks; ++i) {
            device.wait(Queue::transfer, consumed.at(i % 2));
            device.copy(Queue::transfer, places.at(i % 2).at(), source.at(i * bytes), bytes);
            device.record(Queue::transfer, filled);
            device.wait(Queue::compute, filled);
            device.run(programs[i]);
            device.record(Queue::compute, consumed.at(i % 2));
        }
        std::vector<std::byte> received(blocks * bytes);
        device.read(results.at(), received);
        QVERIFY(std::ranges::equal(received, source.host));
    }

    // Some Vulkan drivers bind at most 128 MiB at once.
    void reachesAllOfALargeTensor_data() { add_tiers(); }
    void reachesAllOfALargeTensor() {
        OPEN_DEVICE(device);
        constexpr std::int64_t rows = 74'240; // 145 MiB in 16 bits.
        constexpr std::int64_t cols = 1024;
        const DType dtype = device.tier().activations;
        const auto value_in = [](std::int64_t row) { return std::floor(static_cast<float>(row) * 200 / rows); };
        const std::size_t row_bytes = cols * size_of(dtype);
        std::vector<std::byte> bytes(rows * row_bytes);
        double mean = 0;
        for (std::int64_t row = 0; row < rows; ++row) {
            encode(dtype, std::vector(cols, value_in(row)), &bytes[row * row_bytes]);
            mean += double{value_in(row)} / rows;
        }
        const std::array<std::int32_t, 3> picks{rows - 1, 400, rows / 2 + 1000};

        std::vector<Memory> memories;
        const auto tensor = [&](DType type, std::int64_t height, std::int64_t width) {
            memories.push_back(device.allocate(height * width * size_of(type)));
            return View{type, height, width, width, memories.back().buffer.get()};
        };
        const View source = tensor(dtype, rows, cols);
        const View copied = tensor(dtype, rows, cols);
        const View indices = tensor(DType::i32, picks.size(), 1);
        const View picked = tensor(dtype, picks.size(), cols);
        const View statistics = tensor(DType::f32, 1, 2);
        device.write({source.buffer}, bytes);
        device.write({indices.buffer}, std::as_bytes(std::span(picks)));
        std::vector<Op> ops{{Copy{}, copied, {source}},
                            {Gather{}, picked, {copied, indices}},
                            {GroupStatistics{1, 1}, statistics, {copied}}};
        for (Op& op : ops)
            op.scratch = tensor(DType::f8_e4m3, 1, static_cast<std::int64_t>(device.scratch_bytes(op)));
        device.run(device.compile(ops));

        std::vector<std::byte> row(row_bytes);
        for (std::size_t i = 0; i < picks.size(); ++i) {
            device.read({picked.buffer, i * row_bytes}, row);
            QVERIFY(std::ranges::equal(row, std::span(bytes).subspan(picks.at(i) * row_bytes, row_bytes)));
        }
        float measured = 0;
        device.read({statistics.buffer}, std::as_writable_bytes(std::span(&measured, 1)));
        QCOMPARE_LT(std::abs(measured - mean), 1e-4 * mean);
    }

    void countsMemory_data() { add_tiers(); }
    void countsMemory() {
        OPEN_DEVICE(device);
        constexpr std::uint64_t bytes = 64 << 20;
        Memory memory = device.allocate(bytes);
        const Memory pinned = device.allocate(bytes, MemoryKind::pinned);
        QCOMPARE(device.allocated_bytes(), bytes);
        QVERIFY(device.peak_bytes() >= bytes);
        QVERIFY(device.memory_use().available_bytes > 0);
        QVERIFY(device.memory_use().available_bytes <= device.info().memory_bytes);
        memory = {};
        QCOMPARE(device.allocated_bytes(), 0U);
        QVERIFY(device.peak_bytes() >= bytes);
    }

    void survivesAnAbsurdAllocation_data() { add_tiers(); }
    void survivesAnAbsurdAllocation() {
        OPEN_DEVICE(device);
        try {
            device.allocate(std::uint64_t{1} << 50);
            QFAIL("A petabyte was allocated.");
        } catch (const Error& error) {
            QCOMPARE(error.kind(), Error::Kind::out_of_memory);
        }
        QCOMPARE(device.allocated_bytes(), 0U);
        QVERIFY(check_ops(device, "copy 77x").at(0).passed());
    }
};

QTEST_APPLESS_MAIN(BackendsTest)
#include "backends_test.moc"
