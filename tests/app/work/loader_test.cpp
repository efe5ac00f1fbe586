#include "app/pictures/loader.h"
#include "app/support/text.h"
#include "tests/app/support.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <QtEndian>

using namespace tintype;
using namespace tintype::test;

class LoaderTest : public QObject {
    Q_OBJECT

    const QString inputs_ = source_file("../shared/pictures/inputs/");
    Home home_;

    Pixels loaded(const QImage& image, std::uint32_t background = 0xffffff) const {
        image.save(home_ / "made.png");
        return load_picture(path_from_qt(home_ / "made.png"), background);
    }

    QString refusal(const QByteArray& bytes) const {
        try {
            load_picture(path_from_qt(write_file(home_ / "bad.png", bytes)));
            return "It loads.";
        } catch (const Error& error) {
            return error.what();
        }
    }

private slots:
    void realPicturesHaveTheirSizeAndColours_data() {
        if (!QFile::exists(inputs_))
            QSKIP("../shared/pictures is not here.");
        QTest::addColumn<QJsonObject>("expected");
        const QJsonObject files = QJsonDocument::fromJson(read_file(inputs_ + "expected.json"))["files"].toObject();
        QCOMPARE(files.size(), names_in(inputs_).size() - 1);
        for (const QString& name : files.keys())
            QTest::newRow(qPrintable(name)) << files[name].toObject();
    }

    void realPicturesHaveTheirSizeAndColours() {
        QFETCH(QJsonObject, expected);
        const std::filesystem::path file = path_from_qt(inputs_ + QTest::currentDataTag());
        const QSize size(expected["width"].toInt(), expected["height"].toInt());
        const Pixels picture = load_picture(file);
        QCOMPARE(QSize(picture.width, picture.height), size);
        QCOMPARE(picture_size(file), size);
        QVERIFY(!expected["points"].toArray().isEmpty());
        for (const QJsonValue point : expected["points"].toArray())
            for (int i = 0; i < 3; ++i)
                QCOMPARE_LE(std::abs(picture.at(point["x"].toInt(), point["y"].toInt())[i] - point["srgb"][i].toInt()),
                            expected["tolerance"].toInt());
    }

    void whatIsTransparentShowsTheBackground() {
        QImage image(2, 1, QImage::Format_ARGB32);
        image.setPixel(0, 0, 0x00ff00ff);
        image.setPixel(1, 0, 0x33ff0000); // A fifth.
        QCOMPARE(loaded(image, 0x006400).rgb, (std::vector<std::uint8_t>{0, 100, 0, 51, 80, 0}));
    }

    void sixteenBitsOfGreyAreScaled() {
        QImage ramp(256, 1, QImage::Format_Grayscale16);
        for (std::size_t x = 0; x < 256; ++x)
            qToUnaligned(static_cast<quint16>(257 * x), ramp.bits() + 2 * x);
        const Pixels picture = loaded(ramp);
        for (int x = 0; x < 256; ++x)
            QCOMPARE(picture.at(x, 0)[2], x);
    }

    void whatIsNoUsablePictureSaysWhy() {
        QImage image(300, 300, QImage::Format_RGB32);
        image.fill(Qt::red);
        QVERIFY(image.save(home_ / "whole.bmp") && image.save(home_ / "whole.png"));
        QByteArray vast = read_file(home_ / "whole.bmp");
        for (const int side_field : {18, 22})
            qToLittleEndian<qint32>(14'200, vast.data() + side_field);
        VERIFY_CONTAINS(refusal(vast), "200 megapixels");
        VERIFY_CONTAINS(refusal("GIF89a"), "is not a PNG, JPEG");
        VERIFY_CONTAINS(refusal({}), "is not a PNG, JPEG");
        VERIFY_CONTAINS(refusal(read_file(home_ / "whole.png").chopped(200)), "cannot be read");
    }
};

QTEST_GUILESS_MAIN(LoaderTest)
#include "loader_test.moc"
