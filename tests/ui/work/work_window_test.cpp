#include "tests/ui/desk.h"
#include "ui/work/paint_canvas.h"

#include <QAbstractItemView>
#include <QPushButton>
#include <QSpinBox>
#include <QTabletEvent>

using namespace tintype;
using namespace tintype::test;

class WorkWindowTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Desk> desk_;

    PaintCanvas& canvas() { return desk_->get<PaintCanvas>("canvas"); }

    /// In shares of the picture's width and height.
    QPoint spot(double x, double y) {
        const QRectF area = canvas().pictureArea();
        return (area.topLeft() + QPointF(x * area.width(), y * area.height())).toPoint();
    }

    void drag(QPoint from, QPoint to) {
        QTest::mousePress(&canvas(), Qt::LeftButton, {}, from);
        QTest::mouseMove(&canvas(), to);
        QTest::mouseRelease(&canvas(), Qt::LeftButton, {}, to);
    }

    bool isPainted(int x, int y) { return !canvas().painted().isNull() && qGray(canvas().painted().pixel(x, y)) > 127; }

    /// Presses a button that draws, and gives the picture that is then shown.
    QImage made(const char* button) {
        const QImage before = desk_->shown();
        desk_->click(button);
        const bool done = desk_->drains() && QTest::qWaitFor([&] {
                              return desk_->get("inpaintWork").isVisible() && desk_->shown() != before;
                          });
        return done ? desk_->shown().convertToFormat(QImage::Format_RGB32) : QImage();
    }

    bool paints(const char* button) {
        desk_->click(button);
        return QTest::qWaitFor([&] { return canvas().isVisible() && canvas().isEnabled(); }, patience_ms);
    }

private slots:
    void init() {
        desk_.emplace(home_.emplace());
        QVERIFY(desk_->opens());
        QTRY_VERIFY_WITH_TIMEOUT(desk_->session.devices.current() && desk_->get("generate").isEnabled(), patience_ms);
        desk_->type("prompt", "a fox");
        desk_->get<QSpinBox>("steps").setValue(3);
        QCOMPARE(made("generate").size(), QSize(128, 128));
    }

    void cleanup() { desk_.reset(); }

    void aPictureIsInpaintedEnlargedAndTracedInTheGallery() {
        const QImage fox = desk_->shown().convertToFormat(QImage::Format_RGB32);
        const QString first = desk_->pictures().first();
        const QByteArray original = read_file(*home_ / "pictures/" + first);
        QVERIFY(paints("inpaintWork"));
        drag(spot(0.2, 0.2), spot(0.4, 0.2));
        QVERIFY(isPainted(38, 25) && !isPainted(64, 64));
        desk_->type("prompt", "a red apple");
        const QImage inpainted = made("generate");
        const QRect stroke(25, 22, 26, 6), beyond_feather(0, 56, 128, 72);
        QVERIFY(inpainted.copy(stroke) != fox.copy(stroke));
        QCOMPARE(inpainted.copy(beyond_feather), fox.copy(beyond_feather));

        desk_->click("enlargeWork");
        QTRY_COMPARE_WITH_TIMEOUT(desk_->label("enlargeOutlook"), "It becomes 256 × 256.", patience_ms);
        QCOMPARE(made("enlargeGo").size(), QSize(256, 256));
        QCOMPARE(read_file(*home_ / "pictures/" + first), original);

        desk_->click("galleryPage");
        auto& grid = desk_->get<QAbstractItemView>("pictureGrid");
        QTRY_COMPARE_WITH_TIMEOUT(grid.model()->rowCount(), 3, patience_ms);
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, grid.visualRect(grid.model()->index(0, 0)).center());
        const auto relatives = [&](const char* name) {
            QList buttons = desk_->get("lineage").findChildren<QPushButton*>(name);
            buttons.removeIf([](const QWidget* button) { return !button->isVisible(); });
            return buttons;
        };
        QTRY_COMPARE_WITH_TIMEOUT(relatives("ancestor").size(), 2, patience_ms);
        QPushButton* oldest = relatives("ancestor").last();
        VERIFY_CONTAINS(oldest->toolTip(), first);
        QTest::mouseClick(oldest, Qt::LeftButton);
        QTRY_COMPARE_WITH_TIMEOUT(relatives("child").size(), 1, patience_ms);
        QVERIFY(relatives("ancestor").isEmpty());
    }

    void theToolsEraseInvertAndUndo() {
        QVERIFY(paints("inpaintWork"));
        drag(spot(0.2, 0.5), spot(0.8, 0.5));
        desk_->click("eraserTool");
        drag(spot(0.5, 0.2), spot(0.5, 0.8));
        QVERIFY(isPainted(32, 64) && !isPainted(64, 64));
        desk_->click("invertTool");
        QVERIFY(!isPainted(32, 64) && isPainted(64, 64));
        for (int i = 0; i < 3; ++i)
            desk_->click("undoTool");
        QVERIFY(canvas().painted().isNull());
        desk_->click("redoTool");
        QVERIFY(isPainted(64, 64));
        QCOMPARE_LE(names_in(*home_ / "data/sources-1").size(), 2); // The first may seem older than the editor.
    }

    void aPenPaintsWiderWhenPressed() {
        QVERIFY(paints("inpaintWork"));
        canvas().setBrush(qRound(canvas().pictureArea().width() / 4)); // 32 pixels of the picture.
        for (const auto& [place, pressure] : {std::pair{spot(0.25, 0.5), 0.25}, {spot(0.75, 0.5), 1.0}}) {
            for (const QEvent::Type type : {QEvent::TabletPress, QEvent::TabletRelease}) {
                QTabletEvent touch(type, QPointingDevice::primaryPointingDevice(), place, place, pressure, 0, 0, 0, 0,
                                   0, {}, Qt::LeftButton, Qt::LeftButton);
                QApplication::sendEvent(&canvas(), &touch);
            }
        }
        QVERIFY(isPainted(32, 64) && !isPainted(32, 74) && isPainted(96, 74));
    }

    void aDraggedEdgeExtendsThePicture() {
        QVERIFY(paints("extendWork"));
        drag(spot(1, 0.5) + QPoint(7, 0), spot(1.25, 0.5) + QPoint(7, 0));
        QCOMPARE(canvas().margins().right, 32);
        QCOMPARE(made("generate").size(), QSize(160, 128));
    }
};

QTEST_MAIN(WorkWindowTest)
#include "work_window_test.moc"
