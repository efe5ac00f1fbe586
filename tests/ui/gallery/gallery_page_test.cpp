#include "tests/app/gallery/shelf.h"
#include "tests/ui/desk.h"
#include "ui/gallery/gallery_page.h"
#include "ui/gallery/picture_grid.h"

#include <QClipboard>
#include <QComboBox>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QScrollBar>
#include <QSlider>

using namespace tintype;
using namespace tintype::test;

class GalleryPageTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Desk> desk_;

    QString at(const QString& name) const { return *home_ / name; }
    Gallery& gallery() { return desk_->window.findChild<GalleryPage*>()->gallery(); }
    PictureGrid& grid() { return desk_->get<PictureGrid>("pictureGrid"); }
    QString shown() { return shown_names(gallery()); }
    QString details() { return Desk::text_of(desk_->get("pictureDetails")); }
    QRgb viewed(const char* name) {
        const QImage& image = desk_->get<PictureView>(name).image();
        return image.isNull() ? 0 : image.pixel(0, 0) & RGB_MASK;
    }

    void press(int key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(desk_->window.windowHandle(), Qt::Key(key), modifiers);
    }

    void clickRow(int row, Qt::KeyboardModifiers modifiers = {}) {
        const QRect cell = grid().visualRect(gallery().model().index(row));
        QTest::mouseClick(grid().viewport(), Qt::LeftButton, modifiers, cell.center());
        grid().setFocus();
    }

    bool open() {
        desk_.emplace(*home_);
        new QAbstractItemModelTester(&gallery().model(), &desk_->window);
        if (!desk_->opens())
            return false;
        press(Qt::Key_2, Qt::ControlModifier);
        return settles(gallery());
    }

    void writeAnimals() {
        PictureRecord wolf = made_with("a <b>grey</b> wolf in snow", "other");
        wolf.steps = 35;
        write_old_file(at("pictures/fox.png"), picture_bytes(made_with("a red fox in snow"), {32, 32}, 0xff0000), 1);
        write_old_file(at("pictures/wolf.png"), picture_bytes(wolf, {32, 48}, 0x00ff00), 2);
        write_old_file(at("pictures/photo.png"), picture_bytes({}, {48, 32}, 0x0000ff), 50);
    }

    void writeMany(const QString& folder, int count, double firstDay) {
        for (int i = 0; i < count; ++i)
            write_picture(at("%1/%2.png").arg(folder).arg(i), folder + QString(" %1").arg(i), firstDay + i);
    }

private slots:
    void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }
    void init() { home_.emplace(); }
    void cleanup() { desk_.reset(); }

    void emptyStatesSayWhatToDo() {
        QVERIFY(open());
        QVERIFY(desk_->get<QAbstractButton>("galleryPage").isChecked());
        QTRY_VERIFY(Desk::text_of(desk_->get("emptyGallery")).contains("No pictures yet"));
        write_picture(at("other & app/output/owl.png"), "an owl");
        desk_->get<QAction>("addFolder").trigger();
        desk_->answer_folder_dialog(at("other & app/output"));
        QTRY_COMPARE(shown(), "owl");
        QVERIFY(grid().isVisible());

        desk_->type("search", "zebra");
        QTRY_VERIFY(Desk::text_of(desk_->get("emptyGallery")).contains("No picture matches"));
        desk_->click("clearFilters");
        QCOMPARE(shown(), "owl");
        desk_->get<QMenu>("removeFolder").actions().first()->trigger();
        QTRY_COMPARE(shown(), "");
    }

    void searchesFiltersAndMarksByKeyboard() {
        writeAnimals();
        QVERIFY(open());
        QCOMPARE(desk_->label("pictureCount"), "3 pictures");
        QVERIFY(desk_->get("search").hasFocus());
        desk_->type("search", "wol");
        QCOMPARE(shown(), "wolf");
        press(Qt::Key_Return);
        QTRY_VERIFY(details().contains("a <b>grey</b> wolf in snow"));
        VERIFY_CONTAINS(details(), "Steps\n35");
        press(Qt::Key_F);
        press(Qt::Key_T);
        QVERIFY(desk_->get("newTag").hasFocus());
        desk_->type("newTag", "wild & free");
        press(Qt::Key_Return);
        QTRY_COMPARE(desk_->get<QComboBox>("tagFilter").itemText(1), "wild & free");

        press(Qt::Key_F, Qt::ControlModifier);
        press(Qt::Key_Escape);
        QCOMPARE(shown(), "fox wolf photo");
        desk_->click("favouriteFilter");
        QCOMPARE(shown(), "wolf");
        desk_->click("favouriteFilter");
        for (const auto& [filter, choice, expected] : {std::tuple{"modelFilter", "starter", "fox"},
                                                       {"dateFilter", "Last 7 days", "fox wolf"},
                                                       {"tagFilter", "wild & free", "wolf"}}) {
            desk_->get<QComboBox>(filter).setCurrentText(choice);
            QCOMPARE(shown(), expected);
            desk_->get<QComboBox>(filter).setCurrentIndex(0);
        }
        QCOMPARE(shown(), "fox wolf photo");
        clickRow(1);
        QTRY_VERIFY(details().contains("wolf.png") && desk_->get("tags").isVisible());
        desk_->get("tags").findChild<QPushButton*>()->click();
        QTRY_COMPARE(desk_->get<QComboBox>("tagFilter").count(), 1);
    }

    void viewsAndCompares() {
        writeAnimals();
        QVERIFY(open());
        clickRow(0);
        press(Qt::Key_Return);
        QTRY_COMPARE(viewed("viewed"), 0xff0000U);
        press(Qt::Key_Right);
        QTRY_COMPARE(viewed("viewed"), 0x00ff00U);
        QCOMPARE(desk_->label("position"), "2 of 3");
        press(Qt::Key_End);
        QTRY_COMPARE(viewed("viewed"), 0x0000ffU);
        QVERIFY(desk_->get("viewed").hasFocus());
        VERIFY_CONTAINS(details(), "no settings");
        QVERIFY(!desk_->get<QAction>("reuseSettings").isEnabled());
        press(Qt::Key_Escape);
        QVERIFY(grid().hasFocus());

        clickRow(0);
        press(Qt::Key_Right, Qt::ShiftModifier);
        press(Qt::Key_C);
        QTRY_COMPARE(viewed("compared"), 0x00ff00U);
        QCOMPARE(viewed("viewed"), 0xff0000U);
        QTRY_VERIFY(!Desk::text_of(desk_->get("comparison")).isEmpty());
        const QStringList table = Desk::text_of(desk_->get("comparison")).split('\n');
        QCOMPARE(table.filter("≠"), (QStringList{"≠ Prompt", "≠ Model", "≠ Steps"}));
        QVERIFY(table.contains("Seed"));
        VERIFY_CONTAINS(table[1], ">fox</b> in snow");
        VERIFY_CONTAINS(table[2], "&lt;b&gt;grey");
    }

    void selectsSeveral() {
        writeMany("pictures", 12, 1);
        QVERIFY(open());
        clickRow(2);
        clickRow(6, Qt::ShiftModifier);
        clickRow(4, Qt::ControlModifier);
        QTRY_COMPARE(desk_->label("chosenTitle"), "4 pictures");
        QApplication::clipboard()->setText("something else");
        press(Qt::Key_C, Qt::ControlModifier);
        QTRY_COMPARE(QApplication::clipboard()->mimeData()->urls().size(), 4);
        QCOMPARE(QApplication::clipboard()->mimeData()->urls().first().toLocalFile(), at("pictures/2.png"));
        press(Qt::Key_F);
        desk_->click("favouriteFilter");
        QTRY_COMPARE(shown(), "2 3 5 6");
    }

    void keepsItsPlaceWhenPicturesArrive_data() {
        QTest::addColumn<int>("arrivals");
        QTest::newRow("a few") << 9;
        QTest::newRow("between all others") << 150;
    }

    void keepsItsPlaceWhenPicturesArrive() {
        QFETCH(int, arrivals);
        writeMany("pictures", 150, 1);
        writeMany("more", arrivals, 0.5);
        QVERIFY(open());
        GalleryModel& model = gallery().model();
        grid().verticalScrollBar()->setValue(2000);
        const int corner = grid().indexAt({20, 0}).row();
        clickRow(corner + 8);
        clickRow(corner + 10, Qt::ShiftModifier);
        const PictureIds selected = grid().selectedIds();
        const PictureId anchor = model.id(corner);
        const int top = grid().visualRect(model.index(corner)).top();
        QCOMPARE(selected.size(), 3U);

        gallery().addFolder(at("more"));
        QTRY_COMPARE(model.rowCount(), 150 + arrivals);
        QCOMPARE(grid().selectedIds(), selected);
        QCOMPARE(model.id(grid().currentIndex().row()), selected.back());
        QCOMPARE(grid().visualRect(model.index(model.rowNear(anchor))).top(), top);
        desk_->get<QSlider>("cellSize").setValue(300);
        QCOMPARE(grid().visualRect(model.index(model.rowNear(anchor))).top(), top);
        QVERIFY(!model.index(model.rowCount() - 1).data().isValid()); // Rows out of sight are not in memory.
    }

    void thumbnailsAreSharp() {
        writeAnimals();
        QVERIFY(open());
        const QModelIndex fox = gallery().model().index(0);
        const QRect cell = grid().visualRect(fox);
        QTRY_COMPARE(fox.data(Qt::DecorationRole).value<QImage>().width(),
                     qRound((cell.width() - 10) * grid().devicePixelRatio()));
        QCOMPARE(grid().viewport()->grab({cell.center(), QSize(1, 1)}).toImage().pixel(0, 0), 0xffff0000U);
        clickRow(0);
        const QImage edge = grid().viewport()->grab({cell.left() + 2, cell.center().y(), 1, 1}).toImage();
        QCOMPARE(edge.pixelColor(0, 0), QApplication::palette().highlight().color());
    }

    void copiesAndExports() {
        writeAnimals();
        QVERIFY(open());
        clickRow(0);
        press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        QTRY_COMPARE(QApplication::clipboard()->text(), "a red fox in snow");
        clickRow(1);
        press(Qt::Key_C, Qt::ControlModifier);
        QTRY_COMPARE(psnr(QApplication::clipboard()->image(), QImage(at("pictures/wolf.png"))), INFINITY);
        press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        desk_->answer_folder_dialog(at("out"));
        QTRY_VERIFY(desk_->label("galleryNews").startsWith("Exported 1 picture"));
        QVERIFY(!read_file(at("out/picture.png")).contains("wolf"));
    }

    void trashesOneAtOnceAndSeveralAfterAsking() {
#ifndef Q_OS_LINUX
        QSKIP("Only here can a test have a trash of its own.");
#endif
        const QString trash = move_trash_into(*home_);
        writeAnimals();
        QVERIFY(open());
        clickRow(0);
        press(Qt::Key_Return);
        press(Qt::Key_Delete);
        QTRY_COMPARE(shown(), "wolf photo");
        QTRY_COMPARE(viewed("viewed"), 0x00ff00U);
        press(Qt::Key_Escape);
        press(Qt::Key_A, Qt::ControlModifier);
        press(Qt::Key_Delete);
        QTRY_VERIFY(desk_->window.findChild<QMessageBox*>());
        QCOMPARE(names_in(trash), QStringList{"fox.png"});
        const auto* question = desk_->window.findChild<QMessageBox*>();
        for (QAbstractButton* button : question->buttons())
            if (question->buttonRole(button) == QMessageBox::AcceptRole)
                button->click();
        QTRY_COMPARE(shown(), "");
        QCOMPARE(names_in(trash), (QStringList{"fox.png", "photo.png", "wolf.png"}));
    }

    void searchThenReuseGivesTheSamePixels() {
        writeAnimals();
        QVERIFY(open());
        Desk& desk = *desk_;
        QTRY_VERIFY_WITH_TIMEOUT(desk.get("generate").isEnabled(), patience_ms);
        const Settings settings{.model = path_from_qt(source_file("assets/starter/model")),
                                .prompt = "a penguin on pink",
                                .negative = "blue",
                                .seed = 977,
                                .steps = 3,
                                .cfg = 3.5,
                                .sampler = "euler_ancestral",
                                .schedule = "karras",
                                .width = 32,
                                .height = 48};
        desk.session.queue.add({.runs = {{settings, "starter"}}, .destination = desk.session.destination()});
        QVERIFY(desk.drains());
        desk.type("search", "pengu");
        QTRY_COMPARE(gallery().model().rowCount(), 1);
        press(Qt::Key_Down);
        press(Qt::Key_R);
        QTRY_VERIFY(desk.get("generate").isVisible());
        QTRY_COMPARE(desk.get("prompt").property("plainText").toString(), "a penguin on pink");
        desk.click("generate");
        QVERIFY(desk.drains());
        QTRY_COMPARE(gallery().model().rowCount(), 2);
        const GalleryEntries both = shown_entries(gallery());
        QCOMPARE(psnr(QImage(both[0].path), QImage(both[1].path)), INFINITY);

        press(Qt::Key_2, Qt::ControlModifier);
        desk.click("moreLikeThis");
        QVERIFY(desk.drains());
        QVERIFY(desk.get("generate").isVisible());
        QTRY_VERIFY(gallery().model().rowCount() > 2);
        const PictureRecord variation = read_picture_record(path_from_qt(shown_entries(gallery())[0].path)).value();
        QCOMPARE(variation.seed, 977U);
        QCOMPARE_GT(variation.variation_strength.value_or(0), 0);
    }
};

QTEST_MAIN(GalleryPageTest)
#include "gallery_page_test.moc"
