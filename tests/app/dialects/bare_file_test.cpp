#include "app/pictures/loader.h"
#include "tests/app/dialects/samples.h"

#include <QColorSpace>
#include <QImageReader>
#include <QImageWriter>
#include <QTest>

using namespace tintype;
using namespace tintype::test;

class BareFileTest : public QObject {
    Q_OBJECT

private slots:
    void ourOwnPicturesLoseEveryWord() {
        const Picture picture{{8, 8, std::vector<std::uint8_t>(192, 90)}, record_of({.prompt = "secret"}, "starter")};
        for (const PictureFormatRow& row : picture_formats) {
            const Home home;
            const QByteArray file = encode_picture(picture, row.format);
            const QByteArray bare = without_settings(file + "secret");
            QVERIFY(!QByteArray(bare).replace('\0', "").contains("secret"));
            const auto pixels = [&](const QByteArray& bytes) {
                return load_picture(path_from_qt(write_file(home / "a." + row.extension, bytes))).rgb;
            };
            QVERIFY(pixels(bare) == pixels(file));
        }
    }

    void aPngKeepsAllThatIsNotText() {
        QImage image = gradient();
        image.setColorSpace(QColorSpace::DisplayP3);
        const QByteArray plain = encoded(image, "png");
        QVERIFY(plain.contains("iCCP"));
        QByteArray file = plain;
        file.insert(file.size() - 12, text("late", "secret"))
            .insert(33, chunk("caBX", "secret") + chunk("eXIf", exif(0x010e, "secret")));
        QCOMPARE(without_settings(file), plain);
    }

    void aJpegKeepsItsProfileOrientationAndEveryScan() {
        QImage image = gradient();
        image.setColorSpace(QColorSpace::DisplayP3);
        QBuffer plain;
        QImageWriter writer(&plain, "jpg");
        writer.setProgressiveScanWrite(true);
        QVERIFY(writer.write(image));
        QByteArray file = plain.data();
        file.insert(file.lastIndexOf("\xff\xda"), segment(0xfe, "secret")).insert(2, segment(0xed, "secret"));
        QCOMPARE(without_settings(file), plain.data());

        QBuffer turned;
        turned.setData(without_settings(jpeg(exif(0x0112, bytes_of(quint16(6), true), true))));
        QCOMPARE(QImageReader(&turned).transformation(), QImageIOHandler::TransformationRotate90);
    }

    void aWebpNoLongerClaimsExif() {
        QCOMPARE(
            without_settings(webp(exif(0x9286, "secret"))),
            riff("RIFF", "WEBP" + riff("VP8X", QByteArray("\0\0\0\0\x27\0\0\x17\0\0", 10)) + riff("VP8 ", "pixels!")));
    }

    void settingsLeaveTheAlphaOfAPng() {
        QImage image = hiding("stealth_pnginfo", a1111_text(""));
        QImage expected = gradient(QImage::Format_ARGB32, image.size());
        for (QImage* each : {&image, &expected}) {
            each->setPixel(63, 0, 0x00123456);
            each->setPixel(63, 1, 0x40fedcba);
            each->setColorSpace(QColorSpace::DisplayP3);
        }
        const QByteArray file = encoded(image, "png").insert(33, text("parameters", a1111_text("")));
        const QImage bare = QImage::fromData(without_settings(file));
        QCOMPARE(bare.colorSpace(), QImage::fromData(file).colorSpace());
        QCOMPARE(QByteArrayView(bare.bits(), bare.sizeInBytes()),
                 QByteArrayView(expected.bits(), expected.sizeInBytes()));
    }

    void settingsLeaveTheAlphaOfAWebp() {
        const QByteArray file = read_file(source_file("tests/app/fixtures/hidden-settings.webp"));
        QCOMPARE(record_in(file).value().prompt, "a fox");
        if (!QImageWriter::supportedImageFormats().contains("webp")) {
            QVERIFY_THROWS_EXCEPTION(Error, without_settings(file));
            QSKIP("This Qt has no encoder for WebP.");
        }
        const QByteArray bare = without_settings(file);
        QVERIFY(!record_in(bare).value().app);
        const Home home;
        const Pixels pixels = load_picture(path_from_qt(write_file(home / "bare.webp", bare)));
        const QImage expected = gradient(QImage::Format_RGB32, {64, 130}).convertToFormat(QImage::Format_RGB888);
        QVERIFY(QByteArrayView(pixels.rgb) == QByteArrayView(expected.bits(), expected.sizeInBytes()));
    }

    void otherFilesAreRefused() {
        for (const QByteArray& file : {QByteArray("GIF89a"), png({}).chopped(20), jpeg({}).chopped(20)})
            QVERIFY_THROWS_EXCEPTION(Error, without_settings(file));
    }
};

QTEST_GUILESS_MAIN(BareFileTest)
#include "bare_file_test.moc"
