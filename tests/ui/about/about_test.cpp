#include "tests/app/downloads/server.h"
#include "tests/ui/desk.h"
#include "ui/about/about_dialog.h"
#include "ui/menus.h"

#include <QCheckBox>
#include <QListWidget>
#include <QMenuBar>
#include <QPlainTextEdit>

using namespace tintype;
using namespace tintype::test;

namespace {

QByteArray release(const QString& tag, const QString& page = "https://releases.example/latest") {
    return QJsonDocument(QJsonObject{{"tag_name", tag}, {"html_url", page}}).toJson();
}

QAction& menu_item(const MainWindow& window, const QString& text) {
    for (const QMenu* menu : window.menuBar()->findChildren<QMenu*>())
        for (QAction* action : menu->actions())
            if (action->text() == text)
                return *action;
    throw std::runtime_error("no menu has " + text.toStdString());
}

} // namespace

class AboutTest : public QObject {
    Q_OBJECT

private slots:
    void showsEachLicenceAsText() {
        const Home home;
        write_file(home / "zlib 1.3.txt", "<b>Jürgen</b>");
        write_file(home / "Qt 6.8.txt", "LGPL");
        const AboutDialog dialog(path_from_qt(home / ""), nullptr);
        auto* components = dialog.findChild<QListWidget*>();
        QCOMPARE(components->count(), 2);
        QCOMPARE(dialog.findChild<QPlainTextEdit*>()->toPlainText(), "LGPL");
        components->setCurrentRow(1);
        QCOMPARE(components->currentItem()->text(), "zlib 1.3");
        QCOMPARE(dialog.findChild<QPlainTextEdit*>()->toPlainText(), QString("<b>Jürgen</b>"));
    }

    void hidesTheCheckWithoutAnAddress() {
        const Home home;
        Desk desk(home);
        QVERIFY(!desk.window.findChild<QWidget*>("checkForRelease"));
        QVERIFY(!desk.window.findChild<QWidget*>("checkAtStart"));
        desk.get<QPushButton>("about").click();
        QVERIFY(desk.window.findChild<AboutDialog*>()->isVisible());
    }

    void asksAtTheStartOnlyAfterOptingIn() {
        const Home home;
        Server server;
        server.become_the_sites();
        server.pages["/latest"] = release("v99.1.0");
        const QUrl address(server.address() + "/latest");
        {
            Desk desk(home, install::worker(), address);
            QCOMPARE(desk.session.releases.outcome(), "");
            desk.get<QCheckBox>("checkAtStart").click();
        }
        Desk desk(home, install::worker(), address);
        QTRY_VERIFY(!desk.get("newerRelease").isHidden());
        QCOMPARE(desk.get<QLabel>("releaseOutcome").text(), "Tintype 99.1.0 is out.");
        QCOMPARE(desk.session.releases.newer(), QUrl("https://releases.example/latest"));
        QCOMPARE(server.requests.size(), 1);
    }

    void offersOnlyWhatIsNewer_data() {
        QTest::addColumn<int>("status");
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("outcome");
        QTest::newRow("the same") << 200 << release(to_qt(install::version()) + ".0") << "newest release";
        QTest::newRow("older") << 200 << release("v0.0.10") << "newest release";
        QTest::newRow("a login page") << 200 << QByteArray("<html>") << "names no release";
        QTest::newRow("no web page") << 200 << release("v99", "file:///a.exe") << "names no release";
        QTest::newRow("missing") << 404 << release("v99") << "could not be asked";
        QTest::newRow("too long") << 200 << QByteArray(2 << 20, ' ') + release("v99") << "could not be asked";
    }

    void offersOnlyWhatIsNewer() {
        QFETCH(const int, status);
        QFETCH(const QByteArray, body);
        QFETCH(const QString, outcome);
        const Home home;
        Server server;
        server.become_the_sites();
        server.answer = [&](const Request&) { return Answer{status, body}; };
        ReleaseCheck check(PreferenceStore(), QUrl(server.address()));
        check.ask();
        QVERIFY(QSignalSpy(&check, &ReleaseCheck::changed).wait(patience_ms));
        VERIFY_CONTAINS(check.outcome(), outcome);
        QVERIFY(check.newer().isEmpty());
    }

    void menusReachPagesAndTheFocusedText() {
        const Home home;
        Desk desk(home);
        add_menus(desk.window, desk.window.actions());
        QVERIFY(desk.opens());
        menu_item(desk.window, "Settings…").trigger();
        auto& names = desk.get<QLineEdit>("fileNames");
        QVERIFY(names.isVisible());
        names.setFocus();
        desk.type("fileNames", "{seed}");
        menu_item(desk.window, "Select All").trigger();
        QCOMPARE(names.selectedText(), "{seed}");
    }
};

QTEST_MAIN(AboutTest)
#include "about_test.moc"
