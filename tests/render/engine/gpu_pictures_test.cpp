#include "tests/render/engine/drawing.h"
#include "tests/render/models/accuracy.h"

#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace tintype;

namespace {

const std::filesystem::path references = test::source_dir / "tests/reference/starter";

Settings settings_of(const QJsonValue& row) {
    const auto text = [&](const char* key) { return row[key].toString().toStdString(); };
    const QStringList size = row["size"].toString().split('x');
    return {.model = test::starter,
            .prompt = text("prompt"),
            .negative = text("negative"),
            .seed = static_cast<std::uint64_t>(row["seed"].toInt()),
            .steps = row["steps"].toInt(),
            .cfg = row["cfg"].toDouble(),
            .sampler = text("sampler"),
            .schedule = text("schedule"),
            .width = size[0].toInt(),
            .height = size[1].toInt()};
}

std::vector<std::uint8_t> reference_of(const QJsonValue& row) {
    const std::string file = test::read_file(references / (row["name"].toString().toStdString() + ".png"));
    const QImage image = QImage::fromData(QByteArrayView(file)).convertToFormat(QImage::Format_RGB888);
    std::vector<std::uint8_t> rgb;
    for (int y = 0; y < image.height(); ++y)
        std::copy_n(image.constScanLine(y), 3 * image.width(), std::back_inserter(rgb));
    return rgb;
}

/// The backend's devices that can be used. If there is none, adds a row that will be skipped.
std::vector<std::pair<std::size_t, DeviceInfo>> usable_devices(const char* backend) {
    std::vector<std::pair<std::size_t, DeviceInfo>> usable;
    for (std::size_t index = 0; const DeviceInfo& info : test::devices_of(backend)) {
        if (info.tier_count > 0)
            usable.emplace_back(index, info);
        ++index;
    }
    if (usable.empty())
        QTest::newRow(backend) << QString() << std::size_t{0} << std::size_t{0} << QJsonValue();
    return usable;
}

void add_columns() {
    QTest::addColumn<QString>("backend");
    QTest::addColumn<std::size_t>("index");
    QTest::addColumn<std::size_t>("tier");
    QTest::addColumn<QJsonValue>("picture");
}

void add_plainest_tiers() {
    add_columns();
    for (const char* backend : {"cuda", "vulkan"})
        for (const auto& [index, info] : usable_devices(backend))
            QTest::addRow("%s %zu", backend, index) << backend << index << info.tier_count - 1 << QJsonValue();
}

} // namespace

class GpuPicturesTest : public QObject {
    Q_OBJECT

private slots:
    // A software driver is slow, so its tiers share the pictures out.
    void drawsWhatDiffusersDraws_data() {
        add_columns();
        const QJsonArray pictures = QJsonDocument::fromJson(test::read_file(references / "cases.json").c_str()).array();
        QCOMPARE(pictures.size(), 5);
        for (const auto& [index, info] : usable_devices("vulkan"))
            for (std::size_t turn = 0; const QJsonValue picture : pictures) {
                for (std::size_t tier = 0; tier < info.tier_count; ++tier)
                    if (info.kind != DeviceKind::software || tier == info.tier_count - 1 - turn % info.tier_count)
                        QTest::addRow("vulkan %zu %s %s", index, std::string(info.tiers.at(tier).name.view()).c_str(),
                                      qPrintable(picture["name"].toString()))
                            << "vulkan" << index << tier << picture;
                ++turn;
            }
    }

    void drawsWhatDiffusersDraws() {
        FETCH_DEVICE(device);
        QFETCH(QJsonValue, picture);
        Pipeline pipeline(device);
        const test::Drawing drawing(pipeline, settings_of(picture));
        const double decibels = test::psnr(drawing.rgb, reference_of(picture));
        qInfo("%.1f dB", decibels);
        QCOMPARE_GE(decibels, 40);
        QCOMPARE(drawing.notices, QStringList());
    }

    void splitsGuidanceWhereMemoryIsShort_data() { add_plainest_tiers(); }
    void splitsGuidanceWhereMemoryIsShort() {
        FETCH_DEVICE(device);
        const Settings settings{.prompt = "a fox", .negative = "red", .cfg = 3, .width = 192, .height = 192};
        const std::unique_ptr<Model> model = open_model(test::starter);
        const std::vector<float> x = test::noisy_latent(std::size_t{4} * 24 * 24);
        const test::Step together(device, {}, *model, settings, x);
        const std::uint64_t limit = together.own_bytes - (128 << 10) + device.limits().overhead_bytes;
        const test::Step split(device, {limit}, *model, settings, x);
        QCOMPARE_LT(split.own_bytes, together.own_bytes);
        QCOMPARE(split.weight_bytes, together.weight_bytes);
        // Other tiles may round f16 differently, and guidance and sigma multiply that by up to ten.
        QVERIFY(std::ranges::equal(split.denoised, together.denoised,
                                   [](float a, float b) { return std::abs(a - b) < 0.05F; }));
    }

    void recoversFromAnOverflow_data() { add_plainest_tiers(); }
    void recoversFromAnOverflow() {
        FETCH_DEVICE(device);
        const test::Scratch scratch;
        const Settings settings{.model = test::copy_starter(scratch / "model", test::loud_decoder),
                                .prompt = "a fox",
                                .steps = 2,
                                .cfg = 1,
                                .width = 64,
                                .height = 48};
        Device processor = test::open_f32_processor();
        Pipeline exact(processor);
        Pipeline pipeline(device);
        const test::Drawing drawing(pipeline, settings);
        QCOMPARE(drawing.notices.size(), 1);
        const double decibels = test::psnr(drawing.rgb, test::Drawing(exact, settings).rgb);
        qInfo("%.1f dB", decibels);
        QCOMPARE_GE(decibels, 35);
    }
};

QTEST_APPLESS_MAIN(GpuPicturesTest)
#include "gpu_pictures_test.moc"
