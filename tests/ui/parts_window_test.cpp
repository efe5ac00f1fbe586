#include "tests/app/parts/small_flow.h"
#include "tests/app/parts/small_parts.h"
#include "tests/ui/desk.h"
#include "ui/create/create_page.h"

#include <QCheckBox>
#include <QComboBox>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>

using namespace tintype;
using namespace tintype::test;

/// LoRAs, embeddings and VAEs on the Create page.
class PartsWindowTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Desk> desk_;

    void start() {
        desk_.emplace(*home_);
        QVERIFY(desk_->opens());
        QTRY_VERIFY_WITH_TIMEOUT(desk_->session.models.current() && !desk_->session.models.scanning(), patience_ms);
    }

    const LibraryEntry& entry(const QString& name) {
        return *desk_->session.models.library()->at(path_from_qt(*home_ / "models/" + name));
    }
    void use(const QString& name) { desk_->window.findChild<CreatePage*>()->use(LibraryEntry(entry(name))); }

    QStringList found() {
        const QListWidget& list = *QApplication::activePopupWidget()->findChild<QListWidget*>();
        QStringList texts;
        for (int row = 0; row < list.count(); ++row)
            if (!list.isRowHidden(row))
                texts << list.item(row)->text();
        return texts;
    }
    void pick(const QString& words) {
        auto* search = QApplication::activePopupWidget()->findChild<QLineEdit*>();
        QTest::keyClicks(search, words);
        QTest::keyClick(search, Qt::Key_Return);
    }
    /// To whatever has the keyboard, a popup included.
    void press(Qt::Key key) {
        QWidget* popup = QApplication::activePopupWidget();
        QTest::keyClick(popup ? popup : &desk_->get("prompt"), key);
    }

    PictureRecord generated() {
        for (const auto& [name, text] : {std::pair("steps", "1"), {"width", "32"}, {"height", "32"}})
            desk_->type(name, text);
        const QSignalSpy saved(&desk_->session.queue, &JobQueue::saved);
        desk_->click("generate");
        return desk_->drains() && !saved.isEmpty() ? saved[0][0].value<SharedPicture>()->record : PictureRecord();
    }

private slots:
    void init() {
        home_.emplace();
        write_lora(*home_ / "models/styles/ink.safetensors");
        write_file(*home_ / "models/styles/ink.json", R"({"activation text": "sumi, brush", "preferred weight": 0.7})");
        mark(write_lora(*home_ / "models/oil.safetensors", 1), {.favourite = true, .lineage = "pony"});
        write_sdxl_lora(*home_ / "models/xl.safetensors");
        write_embedding(*home_ / "models/foxy-face.safetensors", 3);
        copy_network("vae", *home_ / "models/soft");
        QFile::remove(home_->copy_starter("models/bare") + "/vae");
        start();
    }

    void cleanup() { desk_.reset(); }

    void aLoraIsPickedWeightedAndKept() {
        desk_->type("prompt", "a fox");
        desk_->click("addLora");
        QCOMPARE(found(), (QStringList{"oil", "ink"}));
        for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Down, Qt::Key_Down})
            press(key);
        QCOMPARE(QApplication::activePopupWidget()->findChild<QListWidget*>()->currentRow(), 1);
        pick("SUMI");
        QTRY_COMPARE(desk_->label("loraFit"), "Applied 2 of 2");
        QCOMPARE(desk_->get<QDoubleSpinBox>("loraWeight").value(), 0.7);
        QTest::keyClick(&desk_->get("loraSlider"), Qt::Key_Right);
        for (int twice = 0; twice < 2; ++twice)
            desk_->get("loraTriggers").findChild<QPushButton*>()->click();
        QCOMPARE(desk_->prompt(), "a fox, sumi");
        use("oil.safetensors");
        QTRY_VERIFY(Desk::text_of(desk_->window).contains("Applied 2 of 3"));
        VERIFY_CONTAINS(Desk::text_of(desk_->window), "oil was made for Pony");
        desk_->window.findChildren<QCheckBox*>("loraOn").last()->click();

        start();
        QCOMPARE(desk_->get<QPushButton>("loras").text(), "LoRAs (1 on)");
        QCOMPARE(desk_->window.findChildren<QCheckBox*>("loraOn").size(), 2);
        const PictureRecord made = generated();
        QVERIFY(made.loras.size() == 1 && made.loras[0].name == "ink" && made.loras[0].weight == 0.75);

        desk_->click("removeLora");
        QCOMPARE(desk_->get<QPushButton>("loras").text(), "LoRAs");
        desk_->drop(*home_ / "pictures/" + desk_->pictures().first());
        QTRY_COMPARE(desk_->get<QPushButton>("loras").text(), "LoRAs (1 on)");
        QCOMPARE(desk_->get<QDoubleSpinBox>("loraWeight").value(), 0.75);
    }

    void aLoraOfAnotherFamilyIsRefusedInPlace() {
        use("xl.safetensors");
        QTRY_VERIFY(desk_->label("loraFit").contains("is for SDXL"));
        desk_->click("generate");
        QTRY_VERIFY(desk_->label("bannerMessage").contains("is for SDXL"));
        QCOMPARE(desk_->session.queue.rowCount(), 0);
    }

    void thePromptCompletesAndChecksNames() {
        desk_->type("prompt", "a <lora:in");
        press(Qt::Key_Return);
        QTest::keyClicks(&desk_->get("prompt"), " fox");
        press(Qt::Key_Tab);
        QCOMPARE(desk_->prompt(), "a <lora:ink:0.7> foxy-face");
        QTRY_COMPARE(desk_->label("promptTokens"), "4/75");
        QTRY_COMPARE(desk_->label("taggedLoras"), "From the prompt: ink, applied 2 of 2.");

        desk_->type("prompt", "<lora:");
        QVERIFY(QApplication::activePopupWidget());
        press(Qt::Key_Escape);
        QVERIFY(!QApplication::activePopupWidget() && desk_->prompt() == "<lora:");

        desk_->type("prompt", "<lora:imk> fox");
        press(Qt::Key_Return);
        QCOMPARE(desk_->prompt(), "<lora:imk> fox\n");
        QTRY_VERIFY(desk_->label("promptWarning").contains("Did you mean \"ink\""));
        use("foxy-face.safetensors");
        QCOMPARE(desk_->prompt(), "<lora:imk> fox\nfoxy-face");
    }

    void aMissingPartIsOfferedAndRemembered() {
        desk_->get<QComboBox>("model").showPopup();
        QCOMPARE(found(), (QStringList{"starter", "bare", "Open a file…", "Open a folder…"}));
        pick("bare");
        QTRY_VERIFY(desk_->get("missingParts").isVisible());
        QVERIFY(!desk_->get("generate").isEnabled());
        QCOMPARE(desk_->label("family"), "SD 1");
        QCOMPARE(desk_->get<QComboBox>("vaeOffers").itemText(1), "soft");
        QTest::keyClick(&desk_->get("vaeOffers"), Qt::Key_Down);
        QTRY_VERIFY(desk_->get("generate").isEnabled());
        QVERIFY(!desk_->get("missingParts").isVisible());

        start();
        QTRY_COMPARE(desk_->get<QComboBox>("vae").currentText(), "The model's: soft");
        const PictureRecord made = generated();
        QVERIFY(made.model == "bare" && made.vae == "soft");
    }

    void aTransformerGetsItsPartsAndItsOwnFields() {
        write_small_flow(*home_ / "models");
        QVERIFY(QFile::rename(*home_ / "models/vae.safetensors", *home_ / "vae.safetensors"));
        start();
        use("transformer.safetensors");
        QTRY_VERIFY(desk_->get("missingParts").isVisible());
        VERIFY_CONTAINS(Desk::text_of(desk_->get("missingParts")), "VAE (FLUX.1's)");
        QVERIFY(!desk_->window.findChild<QComboBox*>("text-encoderOffers"));
        QVERIFY(QFile::rename(*home_ / "vae.safetensors", *home_ / "models/vae.safetensors"));
        desk_->session.models.rescan();
        QTRY_VERIFY(!desk_->get("missingParts").isVisible());

        QVERIFY(desk_->get("idleNegative").isVisible() && !desk_->get("clipSkip").isEnabled());
        desk_->get<QSpinBox>("width").setValue(1000);
        QCOMPARE(desk_->label("size"), "1008 × 1024");
        desk_->get<QDoubleSpinBox>("guidance").setValue(2);
        QVERIFY(!desk_->get("idleNegative").isVisible());
        const PictureRecord made = generated();
        QVERIFY(made.model == "transformer" && made.vae == "vae" && made.text_encoders.size() == 1);
    }

    void aModelBringsItsDefaultsAndAVaeIsUsed() {
        use("soft");
        QCOMPARE(desk_->get<QComboBox>("vae").currentText(), "soft");
        QVERIFY(generated().vae == "soft");
        mark(*home_ / "models/bare", {.defaults = ModelDefaults{.side = 1024, .steps = 7, .clip_skip = 2}});
        use("bare");
        QTRY_COMPARE(desk_->label("size"), "1024 × 1024");
        QCOMPARE(desk_->get<QSpinBox>("clipSkip").value(), 2);
        QCOMPARE(desk_->get<QComboBox>("vae").currentIndex(), 0);
        desk_->click("2:3");
        QCOMPARE(desk_->label("size"), "832 × 1216");
    }
};

QTEST_MAIN(PartsWindowTest)
#include "parts_window_test.moc"
