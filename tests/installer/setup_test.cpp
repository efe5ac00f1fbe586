#include "tests/app/support.h"

#include <QCoreApplication>
#include <QProcess>
#include <QTest>
#include <QtEndian>

using namespace tintype::test;

// Not a raw string, which moc cannot read.
constexpr const char* escaped_home_and_program = "/a \\\\\"\\\\$b\\\\\" 5%%/.local/opt/tintype/bin/tintype\" %f";

/// The Linux package's own program, in front of small payloads. tests/installer/linux runs a real package.
class SetupTest : public QObject {
    Q_OBJECT

    std::optional<Home> scratch_;
    QString said_;

    QString home(const QString& name = {}) const { return *scratch_ / "a \"$b\" 5%/" + name; }
    QString installed(const QString& name = {}) const { return home(".local/opt/tintype/") + name; }

    static QString write_program(const QString& path, const QByteArray& bytes) {
        QFile::setPermissions(write_file(path, bytes), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
        return path;
    }

    /// Its Tintype is a shell, and it has one more file.
    QString package(const QString& name, const QByteArray& content = "1") {
        const QString tree = *scratch_ / name;
        const QByteArray setup = read_file(QCoreApplication::applicationDirPath() + "/tintype-setup");
        write_program(tree + "/bin/tintype", read_file("/bin/sh"));
        write_program(tree + "/uninstall", setup);
        write_file(tree + "/share/applications/tintype.desktop",
                   read_file(source_file("installer/linux/tintype.desktop")));
        write_file(tree + "/share/icons/hicolor/scalable/apps/tintype.svg", "<svg/>");
        write_file(tree + "/share/" + name, content);
        QProcess zip;
        zip.setWorkingDirectory(tree);
        zip.start("cmake", {"-E", "tar", "cf", tree + ".zip", "--format=zip", "bin", "uninstall", "share"});
        zip.waitForFinished(patience_ms);
        const quint64_le start(setup.size());
        return write_program(tree + ".run",
                             setup + read_file(tree + ".zip") + QByteArray(reinterpret_cast<const char*>(&start), 8));
    }

    int run(const QString& program, const QStringList& arguments = {"--install"}) {
        QProcess process;
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start(program, arguments);
        const bool ended = process.waitForFinished(patience_ms);
        said_ = process.readAll();
        return ended ? process.exitCode() : -1;
    }

private slots:
    void init() {
        scratch_.emplace();
        qputenv("HOME", home().chopped(1).toUtf8());
        qunsetenv("XDG_DATA_HOME");
        qunsetenv("XDG_RUNTIME_DIR");
    }

    void installsAndPassesItsArgumentsOn() {
        QCOMPARE(run(package("one"), {"-c", "echo 狐; exit 7"}), 7);
        QCOMPARE(said_, "狐\n");
        QCOMPARE(QFileInfo(home(".local/bin/tintype")).symLinkTarget(), installed("bin/tintype"));
        QCOMPARE(read_file(home(".local/share/icons/hicolor/scalable/apps/tintype.svg")), "<svg/>");
        VERIFY_CONTAINS(read_file(home(".local/share/applications/tintype.desktop")), escaped_home_and_program);
    }

    void upgradingAndRemovingLeaveTheUsersFiles() {
        QCOMPARE(run(package("one")), 0);
        const QStringList own{installed("share/mine.png"), home(".local/share/tintype/queue.sqlite")};
        for (const QString& file : own)
            write_file(file, "mine");
        QCOMPARE(run(package("two")), 0);
        QVERIFY(!QFile::exists(installed("share/one")) && QFile::exists(installed("share/two")));
        QCOMPARE(run(installed("uninstall"), {}), 0);
        QCOMPARE(names_in(installed()), QStringList{"share"});
        QCOMPARE(names_in(installed("share")), QStringList{"mine.png"});
        QCOMPARE(names_in(home(".local/share/applications")), QStringList());
        QVERIFY(!QFileInfo(home(".local/bin/tintype")).isSymLink());
        for (const QString& file : own)
            QCOMPARE(read_file(file), "mine");
    }

    void aListOfFormatOneIsRead() {
        write_file(installed("installed-files.txt"), "Tintype's files, format 1\n12345 old folder/a b\n");
        write_file(installed("old folder/a b"), "");
        QCOMPARE(run(package("one"), {"--uninstall"}), 0);
        QVERIFY(!QFile::exists(installed()));
    }

    void anotherProgramKeepsItsName() {
        write_file(home(".local/bin/tintype"), "theirs");
        QCOMPARE(run(package("one")), 0);
        QCOMPARE(run(installed("uninstall"), {}), 0);
        QCOMPARE(read_file(home(".local/bin/tintype")), "theirs");
    }

    void aMissingFileIsPutBack() {
        const QString one = package("one");
        QCOMPARE(run(one), 0);
        QVERIFY(QFile::remove(installed("share/one")));
        QCOMPARE(run(one), 0);
        QCOMPARE(read_file(installed("share/one")), "1");
    }

    void aRunningTintypeIsNotReplaced() {
        const QString one = package("one");
        QCOMPARE(run(one), 0);
        QProcess running;
        running.start(installed("bin/tintype"), QStringList());
        QVERIFY(running.waitForStarted());
        QCOMPARE(run(one), 0);
        QCOMPARE(run(package("two")), 1);
        VERIFY_CONTAINS(said_, "Tintype is running");
        QVERIFY(QFile::exists(installed("share/one")));
        running.closeWriteChannel();
        QVERIFY(running.waitForFinished());
    }

    void aDamagedDownloadChangesNothing() {
        QCOMPARE(run(package("one")), 0);
        const QByteArray whole = read_file(package("two"));
        QByteArray changed = whole;
        const qsizetype start = qFromLittleEndian<qint64>(whole.last(8).constData());
        changed[start + 5000] = static_cast<char>(~changed[start + 5000]);
        for (const QByteArray& bytes : {whole.chopped(100), changed}) {
            QCOMPARE(run(write_program(*scratch_ / "damaged.run", bytes)), 1);
            VERIFY_CONTAINS(said_, "Download it again");
            QVERIFY(QFile::exists(installed("share/one")) && !QFile::exists(installed(".unpacking")));
        }
    }
};

QTEST_GUILESS_MAIN(SetupTest)
#include "setup_test.moc"
