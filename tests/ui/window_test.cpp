#include "tests/ui/desk.h"

#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTest>

#include <csignal>

using namespace tintype;
using namespace tintype::test;

class WindowTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Desk> desk_;

private slots:
    void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void init() {
        desk_.emplace(home_.emplace());
        QVERIFY(desk_->opens());
        QTRY_VERIFY_WITH_TIMEOUT(desk_->get("generate").isEnabled(), patience_ms);
        desk_->click("advanced");
        desk_->type("prompt", "a fox");
        desk_->type("seed", "42");
    }

    void cleanup() { desk_.reset(); }

    void aFoxForms() {
        Desk& desk = *desk_;
        VERIFY_CONTAINS(desk.label("note"), "demo");
        QTRY_COMPARE(desk.label("promptTokens"), "2/75");
        QList<QImage> seen;
        connect(&desk.session.queue, &JobQueue::previewed, &desk.window, [&] { seen << desk.shown(); });

        desk.click("generate");
        QVERIFY(desk.drains());
        QCOMPARE_GE(seen.size(), 2);
        QVERIFY(!seen.first().isNull() && seen.first() != seen.last());
        QCOMPARE(desk.pictures(), QStringList{"a-fox-42.png"});
        const QImage saved(desk.home / "pictures/a-fox-42.png");
        QCOMPARE_GE(psnr(saved, reference_picture("fox")), desk.required_psnr());
        QCOMPARE(psnr(desk.shown(), saved), INFINITY);
        QTRY_VERIFY(desk.get<QPushButton>("generate").text().contains("about"));
        VERIFY_CONTAINS(desk.label("speed"), "step");

        desk.get<QAction>("copy").trigger();
        QCOMPARE(psnr(QApplication::clipboard()->image(), saved), INFINITY);
    }

    void cancelStopsMidPicture() {
        Desk& desk = *desk_;
        desk.type("steps", "1000");
        QTest::keyClick(&desk.get("prompt"), Qt::Key_Return, Qt::ControlModifier);
        QVERIFY(desk.previews());
        const qint64 worker = desk.session.worker.processId();
        desk.click("cancel");
        QVERIFY(desk.drains());
        QCOMPARE(desk.pictures(), QStringList());
        QCOMPARE(desk.label("bannerMessage"), "");
        QVERIFY(desk.shown().isNull() && !desk.get("cancel").isEnabled());

        desk.type("steps", "2");
        desk.click("generate");
        QVERIFY(desk.drains());
        QCOMPARE(desk.pictures().size(), 1);
        QCOMPARE(desk.session.worker.processId(), worker);
    }

    void aKilledWorkerLosesNoPicture() {
        Desk& desk = *desk_;
        // As the picture begins to form, so that the worker cannot finish it first.
        connect(
            &desk.session.queue, &JobQueue::progressed, &desk.window,
            [&] { kill(pid_t(desk.session.worker.processId()), SIGKILL); }, Qt::SingleShotConnection);
        desk.click("generate");
        QVERIFY(desk.drains());
        VERIFY_CONTAINS(Desk::text_of(desk.notice()), "was killed");
        QCOMPARE(desk.label("bannerMessage"), "");
        QCOMPARE(desk.pictures(), QStringList{"a-fox-42.png"});
        QCOMPARE_GE(psnr(QImage(desk.home / "pictures/a-fox-42.png"), reference_picture("fox")), desk.required_psnr());
    }

    void anUnsavedPictureStaysUntilItIsSavedElsewhere() {
        Desk& desk = *desk_;
        desk.type("steps", "2");
        desk.type("count", "2");
        connect(
            &desk.session.queue, &JobQueue::started, &desk.window,
            [&] {
                QDir().rmdir(desk.home / "pictures");
                write_file(desk.home / "pictures", "a file");
            },
            Qt::SingleShotConnection);
        desk.click("generate");
        QVERIFY(QSignalSpy(&desk.session.queue, &JobQueue::saveFailed).wait(patience_ms));
        VERIFY_CONTAINS(desk.label("bannerMessage"), "cannot be saved");
        QVERIFY(desk.session.queue.paused());
        const QImage kept = desk.shown();

        desk.click("remedy");
        desk.answer_folder_dialog(desk.home / "other");
        QVERIFY(desk.drains());
        QCOMPARE(names_in(desk.home / "other"), (QStringList{"a-fox-42.png", "a-fox-43.png"}));
        QCOMPARE(psnr(QImage(desk.home / "other/a-fox-42.png"), kept), INFINITY);
        QCOMPARE(desk.label("bannerMessage"), "");
    }

    void anUnwritableFolderOffersAnother() {
        Desk& desk = *desk_;
        write_file(desk.home / "pictures", "a file");
        desk.type("steps", "2");
        desk.click("generate");
        QVERIFY(desk.drains());
        QVERIFY(desk.shown().isNull());
        desk.click("remedy");
        desk.answer_folder_dialog(desk.home / "other");
        QVERIFY(desk.drains());
        QCOMPARE(names_in(desk.home / "other"), QStringList{"a-fox-42.png"});
    }

    void theFinalSizeShowsBeforehand() {
        Desk& desk = *desk_;
        desk.click("4:3");
        QCOMPARE(desk.label("size"), "144 × 112");
        desk.type("width", "61");
        desk.type("height", "35");
        QCOMPARE(desk.label("size"), "64 × 32");
        VERIFY_CONTAINS(desk.label("rounding"), "64 × 32");
        desk.click("generate");
        QVERIFY(desk.drains());
        QCOMPARE(desk.shown().size(), QSize(64, 32));
    }

    void badInputIsExplainedInPlace() {
        Desk& desk = *desk_;
        desk.type("seed", "<b>-1");
        desk.click("generate");
        VERIFY_CONTAINS(desk.label("bannerMessage"), "<b>-1");
        QCOMPARE(desk.get<QLabel>("bannerMessage").textFormat(), Qt::PlainText);

        desk.type("seed", "1");
        desk.get<QPlainTextEdit>("prompt").setPlainText(QString("once upon ").repeated(5000));
        QTRY_COMPARE(desk.label("promptTokens"), "too long");
        desk.click("generate");
        QTRY_VERIFY(desk.label("bannerMessage").contains("too long"));
        QCOMPARE(desk.session.queue.rowCount(), 0);

        desk.drop(write_file(desk.home / "m.safetensors", "<!DOCTYPE html><title>Sign in</title>"));
        QTRY_VERIFY(desk.label("bannerMessage").contains("web page"));
        QCOMPARE(desk.get<QComboBox>("model").currentText(), "starter");
    }

    void droppedFilesChooseAModelOrRestoreSettings() {
        Desk& desk = *desk_;
        desk.drop(desk.home.copy_starter("my model"));
        QTRY_COMPARE(desk.get<QComboBox>("model").currentText(), "my model");
        QTRY_COMPARE(load_preferences().last_model, desk.home / "my model");

        const QString fixture = source_file("tests/app/fixtures/version-1.png");
        desk.drop(fixture);
        QTRY_COMPARE(desk.get<QLineEdit>("seed").text(), "18446744073709551615");
        QTRY_VERIFY(desk.get("generate").isEnabled());
        desk.click("generate");
        QVERIFY(desk.drains());
        const auto settings = [](const QString& file) {
            return settings_json(*read_picture_record(path_from_qt(file)));
        };
        QCOMPARE(settings(desk.home / "pictures/" + desk.pictures().first()), settings(fixture));
    }

    void settingsTakeEffectAndAreKept() {
        Desk& desk = *desk_;
        desk.type("steps", "2");
        desk.click("settingsPage");
        QTest::keyClicks(&desk.get("format"), "W");
        QTest::keyClicks(&desk.get("theme"), "D");
        QCOMPARE_LT(QApplication::palette().window().color().lightness(), 64);
        QTRY_COMPARE(load_preferences().theme, "dark");
        desk.click("createPage");
        desk.click("generate");
        QVERIFY(desk.drains());
        QCOMPARE(desk.pictures(), QStringList{"a-fox-42.webp"});
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
