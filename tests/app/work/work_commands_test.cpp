#include "app/pictures/picture_file.h"
#include "app/support/stored_settings.h"
#include "app/support/text.h"
#include "tests/app/program.h"
#include "tests/render/seeded_model.h"

#include <QColorSpace>
#include <QJsonArray>
#include <QPainter>
#include <QTest>

using namespace tintype;
using namespace tintype::test;

/// Work on a picture, from the command line to the file.
class WorkCommandsTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    const SmallModels small_{source_dir / "tests/reference/edits/cases.json"};

    static QString edit(const QString& name) { return source_file("tests/reference/edits/" + name); }
    QString at(const QString& name) const { return *home_ / name; }
    Outcome run(const QString& words) const { return Tintype(*home_, QProcess::splitCommand(words)).outcome(); }
    Outcome quickly(const QString& words) const { return run("generate fox --steps 2 --seed 1 " + words); }

    /// Without the pictures and the flags that made it.
    void verifyMadeAgain(const QString& name) const {
        for (const char* given : {"photo.png", "other.png", "mask.png"})
            QFile::remove(at(given));
        VERIFY_EXIT(run("generate --like " + name + " --output again.png"), 0);
        QCOMPARE(QImage(at("again.png")), QImage(at(name)));
    }

private slots:
    void init() {
        home_.emplace();
        for (const char* name : {"photo.png", "other.png", "mask.png", "odd.png"})
            QVERIFY(QFile::copy(edit(name), at(name)));
    }

    void flagsReachDiffusersPictures_data() {
        QTest::addColumn<QString>("flags");
        QTest::newRow("sd1-mask") << "--image photo.png --mask mask.png --feather 0";
        QTest::newRow("sd1-two-controls")
            << "--image photo.png --mask mask.png --feather 0 --control a --control-image "
               "other.png --control-end 0.7 --control b --control-strength 0.5 "
               "--control-start 0.3";
        QTest::newRow("hires-model") << "--size 32x32 --hires 1.5 --hires-steps 2 --upscaler upscaler";
    }

    void flagsReachDiffusersPictures() {
        QFETCH(QString, flags);
        const QString name = QTest::currentDataTag();
        small_.write(name.toStdString(), path_from_qt(at("models")));
        const Outcome made =
            run("generate \"a red fox in the snow, at dusk\" --negative blurry --seed 7 --steps 3 --cfg 3 "
                "--sampler euler --schedule normal --model checkpoint --output made.png " +
                flags);
        VERIFY_EXIT(made, 0);
        QCOMPARE_GE(psnr(QImage(at("made.png")), QImage(edit(name + ".png"))), 35); // The limit in bf16.
        verifyMadeAgain("made.png");
    }

    void onlyTheFeatheredMaskOfAnOddPictureChanges() {
        const QImage photo = QImage(edit("photo.png")).scaled(151, 99);
        QImage mask(photo.size(), QImage::Format_RGB32);
        mask.fill(Qt::black);
        QPainter(&mask).fillRect(40, 30, 20, 20, Qt::white);
        QVERIFY(photo.save(at("photo.png")) && mask.save(at("mask.png")));
        const QByteArray original = read_file(at("photo.png"));
        const Outcome made =
            quickly("--image photo.png --mask mask.png --feather 5 --only-masked yes --output made.png");
        VERIFY_EXIT(made, 0);
        VERIFY_CONTAINS(made.err, "drawn at 160 × 104, and the result is 151 × 99");
        QImage result = QImage(at("made.png")).convertToFormat(photo.format());
        const QRect reach(35, 25, 30, 30);
        QVERIFY(result.copy(reach) != photo.copy(reach));
        QPainter(&result).drawImage(reach, photo, reach);
        QCOMPARE(result, photo);
        QCOMPARE(read_file(at("photo.png")), original);
        verifyMadeAgain("made.png");
    }

    void marginsAreAdded() {
        VERIFY_EXIT(quickly("--image photo.png --extend 16,0,0,8 --feather 0 --output made.png"), 0);
        const QImage made(at("made.png"));
        QCOMPARE(made.size(), QSize(80, 56));
        QCOMPARE(psnr(made.copy(16, 0, 64, 48), QImage(edit("photo.png"))), HUGE_VAL);
        verifyMadeAgain("made.png");
    }

    void aFolderIsABatchAndACropIsForetold() {
        write_file(at("in/B.PNG"), read_file(edit("photo.png")));
        write_file(at("in/a.png"), read_file(edit("tall.png")));
        write_file(at("in/notes.txt"), "no picture");
        const Outcome made = quickly("--image in --json");
        VERIFY_EXIT(made, 0);
        QCOMPARE(made.out.count('\n'), 2);
        QCOMPARE(QImage(made.json(0).value("path").toString()).size(), QSize(32, 48));
        QCOMPARE(QJsonValue(made.json(1))["image"]["name"], "B.PNG");
        VERIFY_CONTAINS(made.json(1).value("path").toString(), "/b-fox-1.png");
        VERIFY_CONTAINS(quickly("--image photo.png --size 32x32 --dry-run").err,
                        "cropped from 64 × 48 to its middle 48 × 48, and resized to 32 × 32");
    }

    void gridsVaryTheWork() {
        const Outcome sized = quickly("--image photo.png --x size=64x64,128x128 --y extend=8 --dry-run");
        QCOMPARE(sized.json(1).value("height"), 128); // Which is also the model's own.
        QCOMPARE(sized.json(1).value("strength"), 1);
        small_.write("sd1-control", path_from_qt(at("models")));
        const Outcome steered = quickly("--model checkpoint --control a --control-image photo.png --dry-run "
                                        "--x control-strength=0.5,2");
        QCOMPARE(QJsonValue(steered.json(1))["controls"][0]["strength"], 2);
    }

    void anEnlargementKeepsOnlySettingsThatAreTrue() {
        VERIFY_EXIT(quickly("--size 128x64 --tile 64 --output fox.png"), 0);
        verifyMadeAgain("fox.png");
        QCOMPARE(run("upscale fox.png --json").json().value("prompt"), "fox");
        QImage foreign(at("fox.png"));
        foreign = QImage(foreign.constBits(), 8, 8, foreign.bytesPerLine(), foreign.format()).copy();
        foreign.setText("parameters", "owl <lora:gone:1>\nSteps: 20, Sampler: Euler, CFG scale: 7, Seed: 1, Size: 8x8");
        QVERIFY(foreign.save(at("owl.png")));
        const Outcome large = run("upscale owl.png --json");
        VERIFY_CONTAINS(large.json().value("path").toString(), "/owl-16x16.png");
        QVERIFY(large.json().value("seed").isNull());
    }

    void upscaleMatchesSpandrelAndMarksAPrint() {
        small_.write("compact", path_from_qt(at("models")));
        VERIFY_EXIT(run("upscale odd.png --model upscaler --output large.png"), 0);
        QCOMPARE_GE(psnr(QImage(at("large.png")), QImage(edit("compact.png"))), 40);
        for (const QString name : {"print.png", "print.jpg"}) {
            VERIFY_EXIT(run("upscale photo.png --paper 2x4in --dpi 100 --strength 0.2 --steps 1 --output " + name), 0);
            const QImage print(at(name));
            QCOMPARE(print.size(), QSize(264, 200)); // Of 266, which the model cannot draw.
            QCOMPARE(qRound(print.dotsPerMeterX() * 0.0254), 100);
            QCOMPARE(print.colorSpace(), QColorSpace(QColorSpace::SRgb));
        }
        verifyMadeAgain("print.png");
    }

    void badInputNamesItsCause_data() {
        QTest::addColumn<QString>("cause");
        QTest::newRow("generate fox --image gone.png") << "There is no picture";
        QTest::newRow("generate fox --mask mask.png") << "picture";
        QTest::newRow("generate fox --image odd.png --mask tall.png") << "another shape";
        QTest::newRow("generate fox --image photo.png --strength 2") << "--strength";
        QTest::newRow("generate fox --reference photo.png") << "reads no reference pictures";
        QTest::newRow("generate fox --control-strength 1") << "no ControlNet to apply to";
        QTest::newRow("generate fox --control canny --control-image photo.png") << "canny";
        QTest::newRow("upscale photo.png --paper B52") << "no paper called";
        QTest::newRow("upscale photo.png --paper A0 --dpi 1200") << "16383 pixels a side";
        QTest::newRow("upscale photo.png --paper A6 --output a.webp") << "DPI";
    }

    void badInputNamesItsCause() {
        QFETCH(QString, cause);
        QVERIFY(QFile::copy(edit("tall.png"), at("tall.png")));
        const Outcome refused = run(QTest::currentDataTag());
        VERIFY_EXIT(refused, 2);
        VERIFY_CONTAINS(refused.err, cause);
    }

    void aResultNeverReplacesItsOriginal() {
        const Outcome made = run("upscale photo.png --output photo.png");
        QVERIFY2(read_file(at("photo.png")) == read_file(edit("photo.png")), qPrintable(made.err));
    }

    void anotherAppsWorkIsTakenOrNamed() {
        const auto like = [&](const QString& pairs) {
            QImage picture(edit("photo.png"));
            picture.setText("parameters",
                            "owl\nSteps: 9, Sampler: Euler, CFG scale: 7, Seed: 1, Size: 32x24, " + pairs);
            picture.save(at("owl.png"));
            return run("generate --like owl.png --dry-run");
        };
        VERIFY_CONTAINS(like("Denoising strength: 0.5").err, "the picture that it started from");
        const QJsonValue taken = like("Denoising strength: 0.4, Hires upscale: 2, Hires upscaler: Latent").json();
        QCOMPARE(taken["hires"], (QJsonObject{{"scale", 2}, {"denoise", 0.4}}));
        QCOMPARE(taken["upscaler"]["name"], "latent");
    }

    static void recordThreeOpensWhole() {
        const QByteArray stored = read_file(source_file("tests/app/fixtures/record-3.json"));
        const PictureRecord record = read_record(stored).value();
        QVERIFY(record.parent->name == "a.png" && record.controls.at(0).edges == "50-120" && record.dpi == 300);
        QJsonObject written = QJsonDocument::fromJson(write_record(record)).object();
        written["version"] = 3;
        QCOMPARE(QJsonDocument(written), QJsonDocument::fromJson(stored));
    }

    static void recordFourOpensWhole() {
        const QByteArray stored = read_file(source_file("tests/app/fixtures/record-4.json"));
        const PictureRecord record = read_record(stored).value();
        QVERIFY(record.faster && record.dpi == 300);
        QCOMPARE(QJsonDocument::fromJson(write_record(record)), QJsonDocument::fromJson(stored));
    }

    static void storedWorkOpensWhole() {
        const Settings expected{
            .model = "/m/a.safetensors",
            .parts = {.controls = {{"/m/c.pth", "/p/c.png", Control::Thresholds{50, 120}, "depth", 0.5, 0.1, 0.9}}},
            .source = {"/p/a.png", 0.4, "/p/m.png", {1, 2, 3, 4}, 7, true, 0x102030},
            .hires = {1.5, 0.3, 9},
            .upscaler = "latent",
            .references = {"/p/r.png"},
            .tile = 512,
            .dpi = 300};
        const QByteArray stored = read_file(source_file("tests/app/work/settings-with-work.json"));
        QVERIFY(settings_from_stored(QJsonDocument::fromJson(stored).object()) == expected);
        QVERIFY(settings_from_stored(to_stored(expected)) == expected);
    }
};

QTEST_GUILESS_MAIN(WorkCommandsTest)
#include "work_commands_test.moc"
