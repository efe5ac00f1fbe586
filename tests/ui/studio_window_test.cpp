#include "tests/ui/desk.h"
#include "ui/create/styles_dialog.h"

#include <QAccessible>
#include <QCheckBox>
#include <QComboBox>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTabWidget>

#include <set>

using namespace tintype;
using namespace tintype::test;

/// An evening's work, through the real window.
class StudioWindowTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Desk> desk_;

    void start() {
        desk_.emplace(*home_);
        QVERIFY(desk_->opens());
        QTRY_VERIFY_WITH_TIMEOUT(desk_->get("generate").isEnabled(), patience_ms);
    }

    QString seed() { return desk_->get<QLineEdit>("seed").text(); }
    QImage pixels(const QString& name) const { return QImage(*home_ / "pictures/" + name); }
    PictureRecord record(const QString& name) const {
        return read_picture_record(path_from_qt(*home_ / "pictures/" + name)).value();
    }

    bool generates() {
        desk_->click("generate");
        return desk_->drains();
    }

private slots:
    void init() {
        home_.emplace();
        start();
        desk_->click("advanced");
        desk_->type("prompt", "a fox");
        desk_->type("seed", "42");
        desk_->type("steps", "2");
        desk_->type("width", "32");
        desk_->type("height", "32");
    }

    void cleanup() { desk_.reset(); }

    void aWildcardBatch() {
        Desk& desk = *desk_;
        write_file(desk.home / "wildcards/zoo/animals.txt", "fox\r\n\r\n owl \r\npanda");
        desk.type("prompt", "a {red|blue} __zoo/animal__");
        QTRY_VERIFY(desk.label("outlook").contains("zoo/animal"));
        desk.click("generate");
        QTRY_VERIFY(desk.label("bannerMessage").contains("zoo/animal"));
        QCOMPARE(desk.session.queue.rowCount(), 0);

        desk.type("prompt", "a {red|blue} __zoo/animals__");
        QTRY_VERIFY(desk.get<QPushButton>("generate").text().startsWith("Generate 6"));
        VERIFY_CONTAINS(desk.label("outlook"), "a red fox");
        QVERIFY(desk.get("choices").isVisible() && generates());
        QStringList prompts;
        for (const QString& name : desk.pictures()) {
            prompts << record(name).prompt.value();
            QCOMPARE(record(name).prompt_template, "a {red|blue} __zoo/animals__");
        }
        QCOMPARE(prompts,
                 (QStringList{"a blue fox", "a blue owl", "a blue panda", "a red fox", "a red owl", "a red panda"}));
    }

    void aGridOfThreeByThree() {
        Desk& desk = *desk_;
        desk.click("batch");
        desk.get<QTabWidget>("batchPages").setCurrentIndex(2);
        QTest::keyClicks(&desk.get("acrossSetting"), "Steps");
        desk.type("acrossValues", "1-3");
        QTest::keyClicks(&desk.get("downSetting"), "Guidance");
        desk.type("downValues", "1, 2.5, 4");
        QTRY_VERIFY(desk.label("batchSummary").contains("9 pictures"));
        desk.click("queueBatch");
        QVERIFY(desk.drains());
        QTRY_COMPARE(desk.pictures().size(), 10);

        std::set<std::pair<int, double>> cells;
        for (const QString& name : desk.pictures()) {
            if (pixels(name).width() == 32)
                cells.emplace(record(name).steps.value(), record(name).cfg.value());
            else
                QVERIFY(pixels(name).width() > 3 * 32 && pixels(name).height() > 3 * 32);
        }
        QVERIFY(cells == (std::set<std::pair<int, double>>{
                             {1, 1}, {1, 2.5}, {1, 4}, {2, 1}, {2, 2.5}, {2, 4}, {3, 1}, {3, 2.5}, {3, 4}}));

        QVERIFY(generates()); // Generate does not repeat the grid.
        QCOMPARE(desk.pictures().size(), 11);
    }

    void aPictureThatIsFoundIsDrawnAgainExactly() {
        Desk& desk = *desk_;
        desk.type("prompt", R"(a {(red:1.3) panda|fox} \{x|y\})");
        desk.type("negative", "blue");
        desk.type("seed", "");
        desk.type("variation", "0.3");
        QTest::keyClicks(&desk.get("sampler"), "DPM++ SDE");
        QVERIFY(generates());
        const QString original = desk.pictures().filter("panda").value(0);
        QCOMPARE_LT(psnr(pixels(original), pixels(desk.pictures().filter("fox").value(0))), 60);
        desk.click("resetAdvanced");
        desk.type("prompt", "an owl");
        const QStringList before = desk.pictures();

        desk.click("galleryPage");
        auto& grid = desk.get<QAbstractItemView>("pictureGrid");
        const QAbstractItemModelTester tester(grid.model());
        QTRY_COMPARE(grid.model()->rowCount(), 2);
        desk.type("search", "pand");
        QTRY_COMPARE(grid.model()->rowCount(), 1);
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, grid.visualRect(grid.model()->index(0, 0)).center());
        QTRY_VERIFY(desk.get<QAction>("reuseSettings").isEnabled());
        desk.get<QAction>("reuseSettings").trigger();
        QTRY_VERIFY(desk_->prompt().contains("panda") && desk.get("generate").isVisible());
        QVERIFY(generates());

        QStringList added = desk.pictures();
        added.removeIf([&](const QString& name) { return before.contains(name); });
        QCOMPARE(added.size(), 1);
        QCOMPARE(psnr(pixels(added.first()), pixels(original)), INFINITY);
    }

    void aForeignPictureFillsTheFormAndGetsAVerdict() {
        Desk& desk = *desk_;
        QImage foreign(64, 48, QImage::Format_RGB888);
        foreign.fill(Qt::gray);
        foreign.setText("parameters",
                        "a (castle:1.2) <lora:ink:0.8>\nNegative prompt: fog\nSteps: 3, Sampler: DPM++ 2M "
                        "Karras, CFG scale: 5.5, Seed: 7, Size: 64x48, Model: dreamland, Clip skip: 2, "
                        "ENSD: 31337, Version: v1.10.1");
        QVERIFY(foreign.save(desk.home / "foreign.png"));
        desk.drop(desk.home / "foreign.png");
        QTRY_COMPARE(seed(), "7");
        const QString verdict = Desk::text_of(desk.get("banner"));
        VERIFY_CONTAINS(verdict, QRegularExpression("Will match: .*seed"));
        VERIFY_CONTAINS(verdict, QRegularExpression("Missing: (?=.*dreamland)(?=.*ink)"));
        QVERIFY(generates());
        const PictureRecord made = record(desk.pictures().first());
        QVERIFY(made.negative == "fog" && made.steps == 3 && made.cfg == 5.5 && made.width == 64 && made.height == 48);
        QVERIFY(made.sampler == "dpmpp_2m" && made.schedule == "karras" && made.clip_skip == 2);
        QVERIFY(made.noise == "philox" && made.weighting == "a1111" && made.step_seed_offset == 31337U);
    }

    void moreLikeThisVariesTheShownSeedAndLeavesTheForm() {
        Desk& desk = *desk_;
        desk.type("count", "2");
        QVERIFY(generates());
        const QImage shown = pixels("a-fox-43.png");
        desk.get<QAction>("more-like").trigger();
        QVERIFY(desk.drains());
        const QStringList variations = desk.pictures().filter("a-fox-43-");
        QCOMPARE(variations.size(), 4);
        // Their seeds are random, and so is how near they look. The blend of noises is checked in samplers_test.cpp.
        std::set<std::uint64_t> seeds;
        for (const QString& name : variations) {
            const PictureRecord made = record(name);
            QVERIFY(made.seed == 43U && made.variation_strength == 0.15 && made.variation_seed);
            seeds.insert(*made.variation_seed);
            QVERIFY(std::isfinite(psnr(pixels(name), shown)));
        }
        QCOMPARE(std::ssize(seeds), 4);
        QCOMPARE(desk.get<QDoubleSpinBox>("variation").value(), 0);
    }

    void aSeedIsRandomLockedOrReused() {
        Desk& desk = *desk_;
        desk.get<QAction>("lockSeed").trigger();
        QVERIFY(seed().isEmpty() && generates() && generates());
        QCOMPARE_NE(record(desk.pictures()[0]).seed, record(desk.pictures()[1]).seed);
        desk.get<QAction>("reuseSeed").trigger();
        QCOMPARE(psnr(pixels("a-fox-" + seed() + ".png"), desk.shown()), INFINITY);
    }

    void stylesAreImportedAndHistoryBringsAPromptBack() {
        Desk& desk = *desk_;
        desk.get<QAction>("stylesAction").trigger();
        auto* dialog = desk.window.findChild<StylesDialog*>();
        dialog->importFile(
            write_file(desk.home / "styles.csv", "name,prompt,negative_prompt\nInk,{prompt} in ink,red\n"));
        auto& styles = desk.get<QListWidget>("styleList");
        QTRY_COMPARE(styles.count(), 1);
        QTest::keyClick(&styles, Qt::Key_Space);
        desk.type("styleName", "Quill");
        dialog->accept();
        QVERIFY(generates());
        QCOMPARE(record("a-fox-in-ink-42.png").negative, "red");

        desk.get("chosenStyles").findChild<QPushButton*>()->click();
        QTRY_VERIFY(desk.get("chosenStyles").isHidden());
        desk.type("prompt", "an owl");
        QVERIFY(generates());
        QCOMPARE(record("an-owl-42.png").negative, "");
        desk.get<QAction>("historyAction").trigger();
        desk.type("historySearch", "FOX");
        QTest::keyClick(&desk.get("historySearch"), Qt::Key_Return);
        QCOMPARE(desk_->prompt(), "a fox");
    }

    void theFormIsAsItWasAfterARestart() {
        desk_->drop(home_->copy_starter("my model"));
        QTRY_COMPARE(desk_->get<QComboBox>("model").currentText(), "my model");
        desk_->type("steps", "9");
        desk_->type("count", "3");
        desk_->type("negative", "blur");
        QTest::keyClick(&desk_->get("faster"), Qt::Key_Space);
        desk_->click("16:9");
        const QString size = desk_->label("size");
        desk_.reset();
        change_preferences([](Preferences& stored) { stored.last_model.clear(); }); // As the command line may.
        start();
        QCOMPARE(desk_->get<QComboBox>("model").currentText(), "my model");
        QVERIFY(desk_->prompt() == "a fox" && seed() == "42" && desk_->label("size") == size);
        QCOMPARE(desk_->get<QPlainTextEdit>("negative").toPlainText(), "blur");
        QVERIFY(desk_->get("steps").isVisible());
        QCOMPARE(desk_->get<QSpinBox>("steps").value(), 9);
        QCOMPARE(desk_->get<QSpinBox>("count").value(), 3);
        QVERIFY(desk_->get<QCheckBox>("faster").isChecked());
    }

    void aMissingModelDoesNotTakeTheFormWithIt() {
        desk_->drop(home_->copy_starter("my model"));
        QTRY_COMPARE(desk_->get<QComboBox>("model").currentText(), "my model");
        desk_->type("steps", "9");
        desk_.reset();
        QVERIFY(QDir().rename(*home_ / "my model", *home_ / "gone"));
        start();
        QTRY_VERIFY(desk_->label("bannerMessage").contains("my model"));
        QCOMPARE(desk_->get<QSpinBox>("steps").value(), 9);
    }

    void anEditedListStaysAList() {
        Desk& desk = *desk_;
        desk.session.queue.setPaused(true);
        desk.click("batch");
        desk.get<QPlainTextEdit>("promptList").setPlainText("a cat\nan owl");
        desk.click("queueBatch");
        QTRY_COMPARE(desk.session.queue.rowCount(), 1);
        QTRY_VERIFY(!desk.window.findChild<QDialog*>("batchDialog"));
        desk.get<QAbstractItemView>("jobs").setCurrentIndex(desk.session.queue.index(0));
        desk.get<QAction>("editJob").trigger();
        desk.click("closeBatch");
        desk.type("steps", "3");
        desk.click("generate");
        QTRY_COMPARE(desk.session.queue.entries().front().picture(0).settings.steps, 3);
        QCOMPARE(desk.session.queue.picturesLeft(), 2);
    }

    void aWaitingJobIsEditedInItsPlace() {
        Desk& desk = *desk_;
        desk.session.queue.setPaused(true);
        desk.click("generate");
        desk.type("prompt", "an owl");
        desk.click("generate");
        QTRY_COMPARE(desk.session.queue.rowCount(), 2);
        desk.get<QAbstractItemView>("jobs").setCurrentIndex(desk.session.queue.index(0));
        desk.get<QAction>("editJob").trigger();
        QTRY_COMPARE(desk_->prompt(), "a fox");
        desk.type("prompt", "a cat");
        desk.click("generate");
        QTRY_COMPARE(desk_->prompt(), "an owl");
        QCOMPARE(desk.session.queue.index(0).data().toString(), "a cat");
        desk.session.queue.setPaused(false);
        QVERIFY(desk.drains());
        QCOMPARE(desk.pictures(), (QStringList{"a-cat-42.png", "an-owl-42.png"}));
    }

    void aFileNamePatternHoldsOnlyWhileItIsSound() {
        Desk& desk = *desk_;
        desk.click("settingsPage");
        desk.get<QLineEdit>("fileNames").setText("{model}/{seed}");
        desk.get<QLineEdit>("fileNames").setText("{modle}");
        VERIFY_CONTAINS(desk.label("fileNamesHint"), "modle");
        desk.click("createPage");
        QVERIFY(generates());
        QCOMPARE(names_in(desk.home / "pictures/starter"), QStringList{"42.png"});
    }

    void everyControlHasANameAndCanBeReachedByKeyboard() {
        desk_->session.queue.setPaused(true);
        desk_->click("generate");
        QTRY_COMPARE(desk_->session.queue.rowCount(), 1);
        desk_->get<QAction>("stylesAction").trigger();
        desk_->click("newStyle");
        desk_->get<QPushButton>("batch").click();
        QStringList faults;
        for (QWidget* widget : desk_->window.findChildren<QWidget*>()) {
            const bool is_control = widget->inherits("QAbstractButton") || widget->inherits("QLineEdit") ||
                                    widget->inherits("QComboBox") || widget->inherits("QAbstractSpinBox") ||
                                    widget->inherits("QPlainTextEdit") || widget->inherits("QSlider") ||
                                    widget->inherits("QAbstractItemView");
            const QWidget* parent = widget->parentWidget();
            const bool is_part = parent->inherits("QAbstractSpinBox") || parent->inherits("QLineEdit") ||
                                 parent->inherits("QComboBoxPrivateContainer") || parent->inherits("QTabBar") ||
                                 parent->inherits("QAbstractItemView");
            if (!is_control || is_part || widget->isHidden() || parent->objectName() == "banner")
                continue;
            const QString title =
                QString("%1 %2 in %3")
                    .arg(widget->metaObject()->className(), widget->objectName(), parent->metaObject()->className());
            if (widget->accessibleName().isEmpty() &&
                QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
                faults << title + " has no name";
            if (!(widget->focusPolicy() & Qt::TabFocus) && !widget->inherits("QRadioButton"))
                faults << title + " takes no focus";
        }
        QVERIFY2(faults.isEmpty(), qPrintable(faults.join('\n')));
    }
};

QTEST_MAIN(StudioWindowTest)
#include "studio_window_test.moc"
