#include "app/pictures/chunks/chunks.h"
#include "app/pictures/dialects/dialects.h"
#include "app/pictures/image.h"
#include "app/pictures/loader.h"
#include "app/pictures/parameters.h"
#include "app/pictures/restore.h"
#include "app/pictures/saving.h"
#include "app/support/text.h"
#include "tests/app/support.h"

#include <QBuffer>
#include <QImageReader>
#include <QJsonDocument>
#include <QTest>
#include <rapidcheck.h>

#include <thread>

using namespace tintype;
using namespace tintype::test;

namespace {

Picture sample(const std::string& prompt = "a fox", const std::string& negative = "") {
    Pixels pixels{24, 16, {}};
    for (int y = 0; y < pixels.height; ++y)
        for (int x = 0; x < pixels.width; ++x)
            pixels.rgb.insert(pixels.rgb.end(), {std::uint8_t(200 - 3 * x), std::uint8_t(4 * y), 90});
    const Settings settings{.prompt = prompt, .negative = negative, .seed = 42, .cfg = 7.5, .width = 24, .height = 16};
    PictureRecord record = record_of(settings, "starter");
    record.backend = "cpu";
    record.device = "A processor";
    return {pixels, record};
}

/// Text made of the pieces that trouble parsers.
QString awkward_text() {
    const QStringList pieces{"a", "fox", " ", ",", ":", "\"", "\\", "\n", "é", "狐", "🦊", "Steps: 3", "{", "%1", "/"};
    QString text;
    for (int left = *rc::gen::inRange(0, 30); left > 0; --left)
        text += pieces[*rc::gen::resize(100, rc::gen::inRange(0, int(pieces.size())))];
    return text;
}

} // namespace

class PicturesTest : public QObject {
    Q_OBJECT

    static void eachFormat() {
        QTest::addColumn<QString>("extension");
        for (const char* extension : {"png", "jpg", "webp"})
            QTest::newRow(extension) << extension;
    }

private slots:
    void versionOneOpensWhole_data() { eachFormat(); }
    void versionOneOpensWhole() {
        QFETCH(QString, extension);
        const auto path = path_from_qt(source_file("tests/app/fixtures/version-1." + extension));
        const PictureRecord expected{.app = "Tintype",
                                     .app_version = "0.1.0",
                                     .prompt = "a fox, \"café\" 狐\nSteps: 3",
                                     .negative = "red",
                                     .seed = 18446744073709551615U,
                                     .steps = 4,
                                     .cfg = 2.5,
                                     .sampler = "dpmpp_2m",
                                     .schedule = "karras",
                                     .width = 32,
                                     .height = 24,
                                     .clip_skip = 2,
                                     .model = "starter",
                                     .guidance_rescale = 0,
                                     .weighting = "a1111",
                                     .noise = "torch-cpu",
                                     .step_seed_offset = 0,
                                     .variation_seed = 0,
                                     .variation_strength = 0,
                                     .backend = "cpu",
                                     .device = "AMD EPYC",
                                     .pixel_size = {32, 24}};
        QCOMPARE(write_record(read_picture_record(path).value()), write_record(expected));
        QCOMPARE(to_image(load_picture(path)).size(), QSize(32, 24));
    }

    void versionOnePromptsHaveNoSyntax() {
        const auto weighting = [](const QString& negative) {
            const QJsonObject json{{"version", 1}, {"prompt", "a fox"}, {"negative", negative}};
            return restore_settings(read_record(QJsonDocument(json).toJson()).value(), {}, true).settings.weighting;
        };
        QCOMPARE(weighting("red, blurred"), "a1111");
        for (const QString& negative : QStringList{"(red)", "[red]", "#1", "a BREAK b", QString("1 ").repeated(76)})
            QCOMPARE(weighting(negative), "plain");
    }

    void versionTwoOpensWhole() {
        const QByteArray text = read_file(source_file("tests/app/fixtures/record-2.json"));
        const PictureRecord record = read_record(text).value();
        const Settings expected{.model = "somewhere",
                                .prompt = "a (red:1.2) fox",
                                .negative = "blur",
                                .seed = 18446744073709551615U,
                                .steps = 4,
                                .cfg = 2.5,
                                .sampler = "dpmpp_2m",
                                .schedule = "karras",
                                .width = 32,
                                .height = 24,
                                .clip_skip = 2,
                                .guidance_rescale = 0.7,
                                .weighting = "comfyui",
                                .noise = "philox",
                                .step_seed_offset = 31337,
                                .variation_seed = 9007199254740993,
                                .variation_strength = 0.25};
        const auto [settings, verdict] = restore_settings(record, "somewhere", true);
        QVERIFY(settings == expected);
        QVERIFY(verdict.exact());
        QJsonObject written = QJsonDocument::fromJson(write_record(record)).object();
        written["version"] = 2;
        QCOMPARE(QJsonDocument(written), QJsonDocument::fromJson(text));
        QVERIFY(restore_settings(record_of(expected, "starter"), "somewhere", true).settings == expected);
    }

    void anotherDecoderReadsOurFiles_data() { eachFormat(); }
    void anotherDecoderReadsOurFiles() {
        QFETCH(QString, extension);
        if (!QImageReader::supportedImageFormats().contains(extension.toUtf8()))
            QSKIP("This Qt has no decoder for the format.");
        const Picture picture = sample();
        const QImage image = QImage::fromData(encode_picture(picture, *format_of_extension(extension)));
        QCOMPARE_GE(psnr(image, to_image(picture.pixels)), extension == "png" ? INFINITY : 35);
    }

    void theLongestPromptsSurvive_data() { eachFormat(); }
    void theLongestPromptsSurvive() {
        QFETCH(QString, extension);
        const Home home;
        const std::string text(Settings::max_prompt_bytes, '"');
        const Picture picture = sample(text, text);
        const Saved saved = save_picture(picture, destination_file(path_from_qt(home / "long." + extension)));
        QVERIFY(read_picture_record(saved.path) == picture.record);
        QCOMPARE(load_picture(saved.path).width, 24);
    }

    void parametersAreAsA1111WritesThem() {
        Picture picture = sample("café", "red");
        picture.record.model = "mix: a, b";
        picture.record.app_version = "9.9";
        const QString expected = "café\nNegative prompt: red\nSteps: 20, Sampler: Euler, Schedule type: Normal, "
                                 "CFG scale: 7.5, Seed: 42, Size: 24x16, Model: \"mix: a, b\", RNG: CPU, "
                                 "Version: Tintype 9.9";
        const QByteArray png = encode_picture(picture, PictureFormat::png);
        QVERIFY(png.contains("tEXtparameters" + ('\0' + expected.toLatin1())));
        QCOMPARE(QImage::fromData(png).text("parameters").simplified(), expected.simplified());
        QVERIFY(encode_picture(sample("狐"), PictureFormat::png).contains("iTXtparameters"));
        for (const PictureFormat format : {PictureFormat::jpeg, PictureFormat::webp})
            QVERIFY(encode_picture(picture, format).contains(QByteArrayView("UNICODE\0\0c\0a\0f\0\xe9", 16)));
    }

    void aLaterVersionStillReads() {
        const PictureRecord record =
            read_record(R"({"version": 7, "prompt": "a fox", "seed": "5", "steps": [1, 2], "regions": [{"a": 1}]})")
                .value();
        QVERIFY(record == (PictureRecord{.prompt = "a fox", .seed = 5}));
    }

    void parametersWithoutSettingsArePrompts() {
        const PictureRecord record = read_parameters("a fox\nSteps: 3\r\nNegative prompt: red,\nblue: a, green: b");
        QCOMPARE(record.prompt, "a fox\nSteps: 3");
        QCOMPARE(record.negative, "red,\nblue: a, green: b");
        QVERIFY(!record.steps && record.other.isEmpty());
    }

    void a1111NamesAreTranslatedWhereKnown() {
        const auto names = [](const QString& pairs) {
            const PictureRecord record = read_parameters("a fox\nSteps: 3, Seed: 1, " + pairs);
            return record.sampler.value_or("?") + '/' + record.schedule.value_or("?");
        };
        QCOMPARE(names("Sampler: DPM++ 2M Karras"), "dpmpp_2m/karras");
        QCOMPARE(names("Sampler: DPM++ 2M, Schedule type: Automatic"), "dpmpp_2m/karras");
        QCOMPARE(names("Sampler: Euler a, Schedule type: Automatic"), "euler_ancestral/normal");
        QCOMPARE(names("Sampler: Restart, Schedule type: Karras"), "Restart/karras");
        QCOMPARE(names("Sampler: Euler, Schedule type: Turbo"), "euler/Turbo");
        QCOMPARE(names("Sampler: Euler"), "euler/?");
    }

    void parametersCarryEverySetting() {
        for (const char* weighting : {"a1111", "comfyui", "plain"}) {
            for (const char* noise : {"torch-cpu", "philox", "comfyui", "invokeai"}) {
                const Settings settings{.prompt = "a fox",
                                        .negative = "red",
                                        .seed = 5,
                                        .clip_skip = 2,
                                        .guidance_rescale = 0.7,
                                        .weighting = weighting,
                                        .noise = noise,
                                        .step_seed_offset = 31337,
                                        .variation_seed = 9,
                                        .variation_strength = 0.25};
                const QString text = write_parameters(record_of(settings, "starter"));
                VERIFY_CONTAINS(text, "Variation seed: 9, Variation seed strength: 0.25, Clip skip: 2, ENSD: 31337, ");
                VERIFY_CONTAINS(text, settings.noise == "philox" ? "RNG: NV" : "RNG: CPU");
                const Restored restored = restore_settings(read_parameters(text), {}, true);
                QVERIFY2(restored.settings == settings && restored.verdict.exact(), qPrintable(text));
            }
        }
    }

    void anyTextRoundTrips() {
        QVERIFY(rc::check([] {
            const auto format = *rc::gen::element(PictureFormat::png, PictureFormat::jpeg, PictureFormat::webp);
            Picture picture = sample(awkward_text().toStdString(), awkward_text().toStdString());
            picture.record.seed = *rc::gen::arbitrary<std::uint64_t>();
            picture.record.model = 'm' + awkward_text() + 'm';
            picture.record.prompt_template = 't' + awkward_text() + 't';
            QByteArray file = encode_picture(picture, format);
            RC_ASSERT(bool(sniff_format(file) == format));
            QBuffer buffer(&file);
            buffer.open(QIODevice::ReadOnly);
            FileHeader header = read_header(format, buffer, Reach::up_to_pixels);
            RC_ASSERT(bool(read_dialect(header) == picture.record && header.size == QSize(24, 16)));

            // A1111's text loses the space around a prompt, but keeps all else.
            header.texts.remove("tintype");
            const PictureRecord lossy = read_dialect(header);
            RC_ASSERT(bool(lossy.prompt_template == picture.record.prompt_template));
            RC_ASSERT(bool(lossy.prompt == picture.record.prompt->trimmed()));
            RC_ASSERT(bool(lossy.negative == picture.record.negative->trimmed()));
            RC_ASSERT(bool(lossy.model == picture.record.model && lossy.seed == picture.record.seed));
            RC_ASSERT(bool(lossy.steps == 20 && lossy.cfg == 7.5));
        }));
    }

    void defaultNamesAreShortAndSafe() {
        const auto stem = [](const QString& prompt) { return default_stem({.prompt = prompt, .seed = 7}); };
        QCOMPARE(stem("A fox, (red:1.2)"), "a-fox-red-1-2-7");
        QCOMPARE(stem("a/b:c?"), "a-b-c-7");
        QCOMPARE(stem("CON"), "con-7");
        QCOMPARE(stem("../🦊"), "picture-7");
        QCOMPARE(stem('x' + QString("狐").repeated(90)), 'x' + QString("狐").repeated(15) + "-7");
    }

    void racingSaversNeverShareAName() {
        const Home home;
        const Destination destination = destination_file(path_from_qt(home / "fox.png"));
        {
            std::array<std::jthread, 8> savers;
            for (int i = 0; i < 8; ++i)
                savers[i] = std::jthread([&, i] { save_picture(sample(std::to_string(i)), destination); });
        }
        QStringList prompts;
        for (const QString& name : names_in(home.path()))
            prompts << *read_picture_record(path_from_qt(home / name)).value().prompt;
        prompts.sort();
        QCOMPARE(prompts.join(""), "01234567");
    }
};

QTEST_GUILESS_MAIN(PicturesTest)
#include "pictures_test.moc"
