#include "app/desktop/night_watch.h"
#include "app/desktop/single_window.h"
#include "tests/app/jobs/rig.h"
#include "tests/app/program.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusObjectPath>
#include <QDBusUnixFileDescriptor>
#include <QDBusVirtualObject>
#include <QStandardPaths>

#include <fcntl.h>
#include <mutex>
#include <poll.h>
#include <unistd.h>

using namespace tintype;
using namespace tintype::test;

namespace {

/// A bus of this test's own, which can start no service, and on it a stand-in for those named.
class MockDesktop : public QDBusVirtualObject {
public:
    explicit MockDesktop(const QStringList& services) {
        const QString config = write_file(
            folder_.filePath("bus.conf"),
            "<busconfig><type>session</type><listen>" + address().toUtf8() +
                "</listen><policy context='default'>"
                "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy></busconfig>");
        daemon_.start("dbus-daemon", {"--nofork", "--print-address", "--config-file", config});
        if (!daemon_.waitForReadyRead(patience_ms))
            throw std::runtime_error("no bus: " + daemon_.readAllStandardError().toStdString());
        QDBusConnection bus = QDBusConnection::connectToBus(address(), "mock");
        bus.registerVirtualObject("/org", this, QDBusConnection::SubPath);
        for (const QString& service : services)
            bus.registerService(service);
    }
    ~MockDesktop() override {
        QDBusConnection::disconnectFromBus("mock");
        daemon_.kill();
        daemon_.waitForFinished();
    }

    QString address() const { return "unix:path=" + folder_.filePath("bus"); }

    /// Each with its interface and its arguments of plain types.
    QStringList calls() const {
        const std::scoped_lock lock(mutex_);
        return calls_;
    }
    /// Whether someone still has the other end of the pipe that logind hands out.
    bool lockIsHeld() const {
        const std::scoped_lock lock(mutex_);
        pollfd end{lock_.fileDescriptor(), 0, 0};
        return lock_.isValid() && poll(&end, 1, 0) == 0;
    }

    QString introspect(const QString&) const override { return {}; }
    bool handleMessage(const QDBusMessage& message, const QDBusConnection& bus) override {
        const std::scoped_lock lock(mutex_);
        calls_ << message.interface() + '.' + message.member() + ' ' + message.path() + ' ' + message.signature() +
                      ' ' + QVariant(message.arguments()).toStringList().join('|');
        QDBusMessage reply = message.createReply();
        if (std::array<int, 2> ends{}; message.interface().contains("login1") && pipe2(ends.data(), O_CLOEXEC) == 0) {
            QDBusUnixFileDescriptor theirs;
            lock_.giveFileDescriptor(ends[0]);
            theirs.giveFileDescriptor(ends[1]);
            reply << QVariant::fromValue(theirs);
        } else if (message.member() == "Inhibit") {
            reply << QVariant::fromValue(QDBusObjectPath("/org/request/1"));
        } else if (message.member() == "Notify") {
            reply << 1U;
        }
        return bus.send(reply);
    }

private:
    QTemporaryDir folder_;
    QProcess daemon_;
    mutable std::mutex mutex_;
    QStringList calls_;
    QDBusUnixFileDescriptor lock_;
};

/// The real program with a window that needs no display, and with buses that lead to nothing.
class Launch : public QProcess {
public:
    Launch(const Home& home, const QStringList& arguments) {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("QT_QPA_PLATFORM", "offscreen");
        for (const char* bus : {"DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"})
            environment.insert(bus, "disabled:");
        setProcessEnvironment(environment);
        setWorkingDirectory(home.path());
        start(QCoreApplication::applicationDirPath() + "/tintype", arguments);
    }
    ~Launch() override {
        kill();
        waitForFinished();
    }

    bool succeeds() {
        return QTest::qWaitFor([this] { return state() == NotRunning; }, patience_ms) && exitStatus() == NormalExit &&
               exitCode() == 0;
    }
};

bool has_bus_daemon() {
    return !QStandardPaths::findExecutable("dbus-daemon").isEmpty();
}

} // namespace

class DesktopTest : public QObject {
    Q_OBJECT

private slots:
    void sleepIsHeldOffWhileTheQueueRunsAndItsEndIsTold() {
        if (!has_bus_daemon())
            QSKIP("There is no dbus-daemon.");
        const Home home;
        const MockDesktop mock({"org.freedesktop.login1", "org.freedesktop.Notifications"});
        Desktop desktop(mock.address());
        Rig rig(home);
        const NightWatch watch(rig.queue, rig.preferences, desktop);
        rig.add("fox", 1000, 1000);
        QTRY_VERIFY(mock.lockIsHeld());
        QCOMPARE(mock.calls(), QStringList{"org.freedesktop.login1.Manager.Inhibit /org/freedesktop/login1 ssss "
                                           "sleep|Tintype|Drawing pictures|block"});
        rig.queue.setPaused(true);
        QTRY_VERIFY_WITH_TIMEOUT(!mock.lockIsHeld(), patience_ms);
        rig.queue.clear();

        for (const bool notify : {false, true}) {
            rig.preferences.change([notify](Preferences& stored) { stored.notify = notify; });
            rig.add("owl", notify ? 2 : 1);
            QVERIFY(rig.drains());
        }
        QTRY_COMPARE(mock.calls().filter("Notify").size(), 1);
        VERIFY_CONTAINS(mock.calls().last(), "susssasa{sv}i Tintype|0|tintype|The queue is done|2 pictures are saved.");
        QTRY_VERIFY(!mock.lockIsHeld());

        desktop.notify("a", "<b>&");
        QTRY_VERIFY(mock.calls().last().contains("Tintype|1|tintype|a|&lt;b&gt;&amp;"));
    }

    void withoutLogindThePortalIsAsked() {
        if (!has_bus_daemon())
            QSKIP("There is no dbus-daemon.");
        const MockDesktop mock({"org.freedesktop.portal.Desktop"});
        Desktop desktop(mock.address());
        desktop.notify("Nobody", "listens.");
        desktop.hold_off_sleep(true);
        desktop.hold_off_sleep(false);
        QTRY_COMPARE(mock.calls().size(), 2);
        VERIFY_CONTAINS(mock.calls()[0], "portal.Inhibit.Inhibit /org/freedesktop/portal/desktop sua{sv} |4");
        VERIFY_CONTAINS(mock.calls()[1], "portal.Request.Close /org/request/1");
    }

    void aSecondLaunchHandsOverItsFile() {
        const Home home;
        SingleWindow first(path_from_qt(home / "data"));
        QVERIFY(first.claim({}));
        QStringList files;
        connect(&first, &SingleWindow::launched, this,
                [&](const std::filesystem::path& file) { files << path_to_qt(file); });
        write_file(home / "狐 a.png", "");
        QVERIFY(Launch(home, {"狐 a.png"}).succeeds());
        QVERIFY(Launch(home, {}).succeeds());
        QFileOpenEvent fromFinder(home / "b.png");
        QCoreApplication::sendEvent(qApp, &fromFinder);
        QCOMPARE(files, (QStringList{home / "狐 a.png", "", home / "b.png"}));
        QVERIFY(SingleWindow(path_from_qt(home / "other data")).claim({}));
    }

    void aKilledWindowMakesWayAndGenerateDisturbsNone() {
        const Home home;
        {
            Rig rig(home);
            rig.queue.setPaused(true);
            rig.add("owl", 2);
        }
        {
            const Launch window(home, {});
            QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(home / "data/window.lock"), patience_ms);
            QVERIFY(!SingleWindow(path_from_qt(home / "data")).claim({}));
            QCOMPARE(Tintype(home, {"generate", "fox", "--steps", "1", "--size", "32x32"}).outcome().code, 0);
            QCOMPARE(window.state(), QProcess::Running);
        }
        QVERIFY(SingleWindow(path_from_qt(home / "data")).claim({}));
        const Rig rig(home);
        QVERIFY(rig.restored == 2 && rig.column() == QStringList{"owl"} && rig.files().isEmpty());
    }
};

QTEST_MAIN(DesktopTest)
#include "desktop_test.moc"
