#include "app/pictures/loader.h"
#include "app/pictures/restore.h"
#include "tests/app/dialects/files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QTest>

using namespace tintype;
using namespace tintype::test;

namespace {

const QString folder = source_file("../shared/pictures/");

/// The labels keep each app's spelling. These are ComfyUI's names for the same, as "sampler/schedule".
const QHash<QString, QString> sampling_names{
    {"UniPC/", "uni_pc/"},
    {"Euler/Automatic", "euler/normal"},
    {"Euler/Karras", "euler/karras"},
    {"Euler a/", "euler_ancestral/"},
    {"Euler a/Automatic", "euler_ancestral/normal"},
    {"Euler Ancestral Karras/", "euler_ancestral/karras"},
    {"DPM++ 2M/Karras", "dpmpp_2m/karras"},
    {"LCM/SGM Uniform", "lcm/sgm_uniform"},
    {"DDIM/exponential", "ddim/exponential"},
    {"sample_dpmpp_2m/normal", "dpmpp_2m/normal"},
    {"euler_a/", "euler_ancestral/"},
    {"euler/discrete", "euler/normal"},
    {"dpmpp_2m_sde_gpu/karras", "dpmpp_2m_sde/karras"},
    {"k_euler_ancestral/", "euler_ancestral/"},
    {"k_euler_ancestral/karras", "euler_ancestral/karras"},
};

QString shown(const QJsonValue& value) {
    return value.isDouble() ? QString::number(value.toDouble()) : value.toString();
}

} // namespace

class RealPicturesTest : public QObject {
    Q_OBJECT

    static void eachPicture(const QString& kind) {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QJsonObject>("expected");
        const QJsonObject files =
            QJsonDocument::fromJson(read_file(folder + kind + "/expected.json"))["files"].toObject();
        for (const QString& name : files.keys())
            if (format_of_extension(QFileInfo(name).suffix()))
                QTest::newRow(qPrintable(name)) << folder + kind + '/' + name << files[name].toObject();
    }

private slots:
    void initTestCase() {
        if (!QFile::exists(folder + "generated/expected.json"))
            QSKIP("../shared/pictures is not here.");
    }

    void givesItsSettings_data() { eachPicture("generated"); }
    void givesItsSettings() {
        QFETCH(QString, path);
        QFETCH(const QJsonObject, expected);
        const PictureRecord record = read_picture_record(path_from_qt(path)).value();
        const QJsonObject read = settings_json(record);
        QCOMPARE(record.app.value_or(""), expected["app"].toString());
        for (const char* key : {"prompt", "negative", "seed", "steps", "cfg", "width", "height", "model"})
            QCOMPARE(key + shown(read[key]), key + shown(expected[key]));
        const QString written = shown(expected["sampler"]) + '/' + shown(expected["scheduler"]);
        QCOMPARE(shown(read["sampler"]) + '/' + shown(read["schedule"]), sampling_names.value(written, written));
        QCOMPARE(record.pixel_size, QSize(expected["pixel_size"][0].toInt(), expected["pixel_size"][1].toInt()));

        const QJsonValue extra = expected["extra"];
        QJsonArray loras;
        for (const LoraUse& lora : record.loras) {
            loras << QJsonObject{{"name", lora.name}, {"weight", lora.weight}};
            QCOMPARE(lora.hash.value_or(""), extra["lora_hashes"][lora.name].toString());
        }
        QCOMPARE(loras, expected["loras"].toArray());
        QCOMPARE(record.clip_skip.value_or(1), extra["clip_skip"].toInt(1));
        QCOMPARE(record.denoise.value_or(-1), extra["denoise"].toDouble(-1));
        if (extra["model_hash"].isString())
            QCOMPARE(record.model_hash, extra["model_hash"].toString());
        if (extra["rng"].isString())
            QCOMPARE(record.noise,
                     (QHash<QString, QString>{{"CPU", "torch-cpu"}, {"cpu", "invokeai"}, {"cuda", "philox"}}.value(
                         extra["rng"].toString())));
        QCOMPARE(record.second_pass.has_value(), extra["second_pass"].isObject());
        const QJsonValue second_pass = unused_json(record).value("second_pass");
        for (const char* key : {"scale", "steps", "denoise", "model"})
            if (!extra["second_pass"][key].isUndefined())
                QCOMPARE(second_pass[key], extra["second_pass"][key]);

        QVERIFY(read_record(write_record(record)) == record);
        QVERIFY_THROWS_NO_EXCEPTION(validate(restore_settings(record, {}, false).settings));
    }

    void losesItsSettingsAndKeepsItsPixels_data() { eachPicture("generated"); }
    void losesItsSettingsAndKeepsItsPixels() {
        QFETCH(QString, path);
        const QTemporaryDir exported;
        const auto bare =
            path_from_qt(write_file(exported.filePath(QFileInfo(path).fileName()), without_settings(read_file(path))));
        QVERIFY(!read_picture_record(bare).value().app);
        QCOMPARE(QImage(path_to_qt(bare)).convertToFormat(QImage::Format_RGB32),
                 QImage(path).convertToFormat(QImage::Format_RGB32));
        QVERIFY(load_picture(bare).width > 0);
    }

    void anOrdinaryPictureSaysOnlyItsSize_data() { eachPicture("inputs"); }
    void anOrdinaryPictureSaysOnlyItsSize() {
        QFETCH(QString, path);
        const Pixels pixels = load_picture(path_from_qt(path));
        const QSize upright(pixels.width, pixels.height);
        const bool sideways = path.contains(QRegularExpression("orientation-[5-8]"));
        QVERIFY(read_picture_record(path_from_qt(path)) ==
                (PictureRecord{.pixel_size = sideways ? upright.transposed() : upright}));
        const QTemporaryDir exported;
        const QString bare =
            write_file(exported.filePath(QFileInfo(path).fileName()), without_settings(read_file(path)));
        QVERIFY(load_picture(path_from_qt(bare)).rgb == pixels.rgb);
    }
};

QTEST_GUILESS_MAIN(RealPicturesTest)
#include "real_pictures_test.moc"
