#include "app/batch/prompt_template.h"
#include "tests/app/library/made_up_models.h"
#include "tests/ui/desk.h"
#include "ui/models/model_grid.h"

#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QMenu>
#include <QScrollBar>
#include <QSpinBox>
#include <QStatusBar>

using namespace tintype;
using namespace tintype::test;

class ModelsPageTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Desk> desk_;

    QString path(const QString& name) const { return *home_ / name; }
    ModelGrid& grid() { return desk_->get<ModelGrid>("modelGrid"); }
    QString selected() { return grid().selected() ? to_qt(grid().selected()->info.name) : QString(); }
    QString chosen() { return to_qt(desk_->session.models.current()->info.name); }

    QStringList cards() {
        QStringList names;
        for (int row = 0; row < grid().model()->rowCount(); ++row)
            names << grid().model()->index(row, 0).data().toString();
        return names;
    }

    void open(const char* page = "modelsPage") {
        desk_.emplace(*home_);
        QVERIFY(desk_->opens());
        QTRY_VERIFY(desk_->session.models.current() && !desk_->session.models.scanning());
        desk_->click(page);
    }

    void select(const QString& name) {
        const QModelIndex index = grid().model()->index(static_cast<int>(cards().indexOf(name)), 0);
        QTest::mouseClick(grid().viewport(), Qt::LeftButton, {}, grid().visualRect(index).center());
        QCOMPARE(selected(), name);
    }

    void pick(const char* name, const QString& text) {
        auto& combo = desk_->get<QComboBox>(name);
        QVERIFY2(combo.isVisible() && combo.findText(text) >= 0, qPrintable(text));
        combo.setCurrentText(text);
        emit combo.activated(combo.currentIndex());
    }

    void enter(const char* name, const QString& text) {
        desk_->type(name, text);
        QTest::keyClick(&desk_->get(name), Qt::Key_Return);
    }

private slots:
    void init() {
        home_.emplace();
        move_user_home(path("user"));
    }

    void cleanup() { desk_.reset(); }

    void cardsShowPreviewsAndAreSearched() {
        write_lora(path("models/styles/ink.safetensors"));
        write_preview(path("models/styles/ink.preview.png"), Qt::red);
        const QByteArray blue = read_file(write_preview(path("blue.png"), Qt::blue)).toBase64();
        write_lora(path("models/oil.safetensors"), sdxl_width,
                   {{"modelspec.thumbnail", "data:image/png;base64," + QString(blue)}});
        write_lora(path("models/pen.safetensors"));
        write_file(path("models/pen.png"), "no picture");
        open();
        QCOMPARE(cards(), (QStringList{"starter", "ink", "oil", "pen"}));
        const auto colour = [&](int row) {
            return grid().viewport()->grab().toImage().pixelColor(
                grid().visualRect(grid().model()->index(row, 0)).center());
        };
        QTRY_COMPARE(colour(1), QColor(Qt::red));
        QTRY_COMPARE(colour(2), QColor(Qt::blue));

        pick("familyFilter", "SDXL");
        QCOMPARE(cards(), QStringList{"oil"});
        desk_->type("modelSearch", "ink");
        VERIFY_CONTAINS(Desk::text_of(desk_->window), "No model matches");
        desk_->click("clearModelFilters");
        pick("subfolderFilter", "styles");
        QCOMPARE(desk_->label("modelCount"), "1 of 4 models");
    }

    void theKeyboardIsEnough() {
        home_->copy_starter("models/dreamy");
        open("createPage");
        QTest::keySequence(&desk_->window, Qt::CTRL | Qt::Key_3);
        QCOMPARE(QApplication::focusWidget(), &desk_->get("modelSearch"));
        QTest::keyClicks(QApplication::focusWidget(), "dream");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Down);
        QTest::keySequence(QApplication::focusWidget(), Qt::CTRL | Qt::Key_D);
        QCOMPARE(grid().currentIndex().data(Qt::AccessibleTextRole), "dreamy, SD 1 checkpoint, favourite");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
        QTRY_COMPARE(chosen(), "dreamy");
        QVERIFY(desk_->get("generate").isVisible());
    }

    void aLorasDetailsAreEditedAndKept() {
        const QString file = write_lora(path("models/ink.safetensors"), sdxl_width,
                                        {{"modelspec.title", "<b>Ink</b>"}, {"modelspec.trigger_phrase", "sumi-e"}});
        open();
        select("ink");
        QCOMPARE(desk_->label("modelName"), "<b>Ink</b>");
        QCOMPARE(desk_->get<QLabel>("modelName").textFormat(), Qt::PlainText);
        QVERIFY(!desk_->get("modelSteps").isVisible() && !desk_->get("resetModel").isVisible());
        desk_->get<QAction>("copyTriggers").trigger();
        QCOMPARE(QApplication::clipboard()->text(), "sumi-e");
        QTRY_VERIFY_WITH_TIMEOUT(desk_->label("modelHash").startsWith("SHA-256: "), patience_ms);

        pick("modelLineage", "Pony");
        enter("modelTriggers", "ink wash,monochrome, ");
        enter("modelWeight", QLocale().toString(0.6));
        VERIFY_CONTAINS(desk_->label("modelSummary"), "Pony LoRA");
        QTRY_COMPARE(read_entry(path_from_qt(file)).weight, 0.6);
        QCOMPARE(read_entry(path_from_qt(file)).triggers, (QStringList{"ink wash", "monochrome"}));

        desk_->click("resetModel");
        QCOMPARE(desk_->get<QLineEdit>("modelTriggers").text(), "sumi-e");
        QTRY_COMPARE(read_entry(path_from_qt(file)).lineage, "");
    }

    void aModelIsGivenPartsAndDefaults() {
        link_network("unet", path("models/bare"));
        link_network("vae", path("models/colours"));
        link_network("text_encoder", path("models/words"));
        open();
        select("bare");
        QCOMPARE(desk_->label("modelObstacle"), "It needs a text encoder and a VAE.");
        pick("modelVae", "colours");
        QCOMPARE(desk_->label("modelObstacle"), "It needs a text encoder.");
        pick("modelEncoder", "words");
        QCOMPARE(desk_->label("modelObstacle"), "");
        enter("modelSteps", "13");
        desk_->click("useModel");
        QTRY_COMPARE(chosen(), "bare");
        QTRY_COMPARE(desk_->get<QSpinBox>("steps").value(), 13);
    }

    void aDamagedFileSaysWhy() {
        write_file(path("models/cut.safetensors"), lora_bytes().chopped(100));
        open();
        select("cut");
        VERIFY_CONTAINS(desk_->label("modelObstacle"), "100 bytes");
        QVERIFY(!desk_->get("useModel").isEnabled());
    }

    void whatIsDroppedIsAddedAndNamed() {
        open("createPage");
        desk_->drop(write_lora(path("downloads/ink.safetensors"), sdxl_width));
        QTRY_COMPARE(desk_->label("bannerMessage"), "Added ink: SDXL LoRA.");
        QCOMPARE(selected(), "ink");

        write_lora(path("theirs/a/oil.safetensors"));
        desk_->drop(path("theirs"));
        QTRY_COMPARE(desk_->label("bannerMessage"), "Added the folder theirs: 1 LoRA.");

        desk_->click("galleryPage");
        desk_->drop(home_->copy_starter("downloads/dreamy"));
        QTRY_COMPARE(chosen(), "dreamy");
        QCOMPARE(desk_->window.statusBar()->currentMessage(), "Added dreamy: SD 1 checkpoint.");

        desk_->click("modelsPage");
        QTRY_COMPARE(desk_->get<QMenu>("removeModelPlace").actions().size(), 3);
        desk_->get<QMenu>("removeModelPlace").actions()[1]->trigger();
        QTRY_COMPARE(cards(), (QStringList{"dreamy", "starter", "ink"}));
    }

    void aChangeOnDiskKeepsTheSelectionAndThePlace() {
        for (int i = 10; i < 70; ++i)
            write_lora(path("models/style %1.safetensors").arg(i));
        open();
        select("style 11");
        grid().verticalScrollBar()->setValue(700);
        write_lora(path("models/a new one.safetensors"));
        QTRY_COMPARE(cards().size(), 62);
        QCOMPARE(selected(), "style 11");
        QCOMPARE(grid().verticalScrollBar()->value(), 700);
    }

    void otherAppsFoldersAreUsedOnlyAfterAsking() {
        write_lora(path("user/ComfyUI/models/checkpoints/ink.safetensors"));
        write_lora(path("user/webui/models/Stable-diffusion/oil.safetensors"));
        open();
        QVERIFY(desk_->get("onlyStarter").isVisible());
        desk_->click("findOtherApps");
        QTRY_VERIFY(desk_->get("otherApps").isVisible());
        QCOMPARE(cards(), QStringList{"starter"});
        const QList<QCheckBox*> boxes = desk_->get("otherApps").findChildren<QCheckBox*>();
        QCOMPARE(boxes.size(), 2);
        VERIFY_CONTAINS(boxes[1]->text(), "A1111");
        boxes[1]->click();
        desk_->click("acceptOtherApps");
        QTRY_COMPARE(cards(), (QStringList{"starter", "ink"}));
        QTRY_COMPARE(load_preferences().declined_places, QStringList{path("user/webui/models")});
        QCOMPARE(names_in(path("user/ComfyUI/models/checkpoints")), QStringList{"ink.safetensors"});
    }

    void anInstalledTintypeOffersThemOnce() {
        write_lora(path("user/ComfyUI/models/checkpoints/ink.safetensors"));
        qunsetenv("TINTYPE_HOME");
        open();
        QTRY_VERIFY(desk_->get("otherApps").isVisible());
        desk_->click("declineOtherApps");

        write_lora(path("user/webui/models/Stable-diffusion/oil.safetensors"));
        open();
        QTRY_VERIFY(desk_->get("otherApps").isVisible());
        QCOMPARE(desk_->get("otherApps").findChildren<QCheckBox*>().size(), 1);
    }

    void theFoldersAreChangedInSettings() {
        write_lora(path("models/ink.safetensors"));
        write_lora(path("big disk/oil.safetensors"));
        write_file(path("lists/animal.txt"), "fox");
        open("settingsPage");
        desk_->click("modelsFolderChange");
        desk_->answer_folder_dialog(path("big disk"));
        QTRY_VERIFY(!desk_->window.findChild<QFileDialog*>());
        desk_->click("wildcardsFolderChange");
        desk_->answer_folder_dialog(path("lists"));
        QTRY_COMPARE(path_to_qt(load_preferences().wildcards()), path("lists"));
        QCOMPARE(TemplateReader().read("a __animal__").draw(0), "a fox");
        desk_->click("modelsPage");
        QTRY_COMPARE(cards(), (QStringList{"starter", "ink", "oil"}));
    }
};

QTEST_MAIN(ModelsPageTest)
#include "models_page_test.moc"
