#pragma once

#include "app/support/text.h"
#include "tests/app/support.h"
#include "ui/create/picture_view.h"
#include "ui/devices/notice_banner.h"
#include "ui/main_window.h"

#include <QAbstractItemModelTester>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QSignalSpy>
#include <QTest>

namespace tintype::test {

/// The real window over a real worker, handled as a user would.
struct Desk {
    explicit Desk(const Home& folder, const std::filesystem::path& worker = install::worker(),
                  const QUrl& releases = {})
        : home(folder), session{.worker = WorkerClient(worker), .releases{session.preferences, releases}} {
        session.forecasts.setEnabled(false); // They would take seconds in every test.
    }

    const Home& home;
    Session session;
    QAbstractItemModelTester queue_tester{&session.queue};
    QAbstractItemModelTester recent_tester{&session.recent};
    MainWindow window{session};

    bool opens() {
        window.show();
        return QTest::qWaitForWindowActive(&window);
    }

    /// Of several with one name, the one in view. Those of the notice are left to notice().
    template <class Widget = QWidget>
    Widget& get(const char* name) {
        QList<Widget*> found = window.findChildren<Widget*>(name);
        found.removeIf([](const Widget* widget) { return qobject_cast<NoticeBanner*>(widget->parent()); });
        if (found.isEmpty())
            throw std::runtime_error(std::string("no widget ") + name);
        if constexpr (std::is_base_of_v<QWidget, Widget>)
            std::ranges::stable_partition(found, &Widget::isVisible);
        return *found.first();
    }

    NoticeBanner& notice() { return *window.findChild<NoticeBanner*>(); }

    /// All that the labels in view say.
    static QString text_of(const QWidget& widget) {
        QStringList texts;
        for (const QLabel* label : widget.findChildren<QLabel*>())
            if (label->isVisible())
                texts << label->text();
        return texts.join('\n');
    }

    void click(const char* name) { QTest::mouseClick(&get(name), Qt::LeftButton); }

    void type(const char* name, const QString& text) {
        QTest::keySequence(&get(name), QKeySequence::SelectAll);
        text.isEmpty() ? QTest::keyClick(&get(name), Qt::Key_Delete) : QTest::keyClicks(&get(name), text);
    }

    void drop(const QString& path) {
        QMimeData mime;
        mime.setUrls({QUrl::fromLocalFile(path)});
        // Qt 6.4 has only this constructor.
        QT_WARNING_PUSH
        QT_WARNING_DISABLE_DEPRECATED
        QDragEnterEvent enter(QPoint(400, 200), Qt::CopyAction, &mime, Qt::LeftButton, {});
        QT_WARNING_POP
        QDropEvent release({400, 200}, Qt::CopyAction, &mime, Qt::LeftButton, {});
        QApplication::sendEvent(&window, &enter);
        QApplication::sendEvent(&window, &release);
    }

    void answer_folder_dialog(const QString& folder) {
        QDir().mkpath(folder);
        QDialog* dialog = window.findChild<QFileDialog*>();
        QVERIFY(dialog);
        QLineEdit* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(folder);
        dialog->accept();
    }

    bool drains() { return QSignalSpy(&session.queue, &JobQueue::drained).wait(patience_ms); }
    bool previews() { return QSignalSpy(&session.queue, &JobQueue::previewed).wait(patience_ms); }

    QString label(const char* name) { return get(name).isVisible() ? get<QLabel>(name).text() : QString(); }
    QString prompt() { return get<QPlainTextEdit>("prompt").toPlainText(); }
    QImage shown() { return get<PictureView>("picture").image(); }
    QStringList pictures() const { return names_in(home / "pictures"); }

    double required_psnr() const { return test::required_psnr(to_qt(session.devices.current()->reason)); }
};

} // namespace tintype::test
