#include "backends/platform/child_process.h"
#include "backends/platform/install.h"
#include "backends/platform/process.h"
#include "backends/platform/scoped_variable.h"
#include "backends/platform/shared_library.h"
#include "backends/platform/utf8_path.h"

#include <QTest>

#include <array>
#include <csignal>

using namespace tintype;
using namespace std::chrono_literals;

namespace {

struct Outcome {
    std::vector<std::string> lines;
    std::string ending;
};

Outcome run_script(const std::string& script, const std::string& argument = {}) {
    ChildProcess child("/bin/sh", std::array<std::string, 4>{"-c", script, "sh", argument});
    Outcome outcome;
    while (!child.ending())
        if (const std::optional<std::string> line = child.read_line(10ms))
            outcome.lines.push_back(*line);
    outcome.ending = *child.ending();
    return outcome;
}

} // namespace

class PlatformTest : public QObject {
    Q_OBJECT

private slots:
    void childGetsItsArgumentsAsTheyAre() {
        const std::string text = R"(лиса "in" $snow; \)";
        const Outcome outcome = run_script(R"(printf '%s\nsecond\n' "$1"; exit 3)", text);
        QCOMPARE(outcome.lines, (std::vector<std::string>{text, "second"}));
        QCOMPARE(outcome.ending, "exit code 3");
    }

    void crashIsNamed() {
        QCOMPARE(run_script("kill -KILL $$").ending, "Killed");
        QVERIFY(process::means_killed(SIGKILL));
        QVERIFY(!process::means_killed(SIGSEGV));
    }

    void missingProgramOrLibraryIsAnError() {
        QVERIFY_THROWS_EXCEPTION(Error, ChildProcess("/nowhere/worker", {}));
        QVERIFY_THROWS_EXCEPTION(Error, SharedLibrary("/nowhere/plugin.so"));
    }

    void scopedVariableReachesChildrenAndIsUndone() {
        const std::string name = "TINTYPE_PLATFORM_TEST";
        const auto seen = [&] { return run_script("echo ${" + name + "-unset}").lines.at(0); };
        {
            const ScopedVariable outer(name, "a=б");
            QCOMPARE(variables::all().at(name), "a=б");
            {
                const ScopedVariable removed(name);
                QCOMPARE(seen(), "unset");
            }
            QCOMPARE(seen(), "a=б");
        }
        QCOMPARE(seen(), "unset");
    }

    void partsAreFoundFromTheProgram() {
        const std::filesystem::path programs = path_from_utf8(QCoreApplication::applicationDirPath().toStdString());
        QCOMPARE(install::worker(), programs / "tintype-worker");
        QCOMPARE(install::backend("cpu"), programs.parent_path() / "lib/tintype/cpu.so");
        QCOMPARE(install::assets(), programs.parent_path() / "share/tintype");
    }

    void cacheFollowsTheVariables() {
        const ScopedVariable user("HOME", "/home/ана"), no_caches("XDG_CACHE_HOME"), no_home("TINTYPE_HOME");
        QCOMPARE(to_utf8(install::cache()), "/home/ана/.cache/tintype");
        const ScopedVariable caches("XDG_CACHE_HOME", "/caches");
        QCOMPARE(to_utf8(install::cache()), "/caches/tintype");
        const ScopedVariable home("TINTYPE_HOME", "/portable");
        QCOMPARE(to_utf8(install::cache()), "/portable/cache");
    }

    void emptyPathStaysEmpty() {
        QVERIFY(absolute_path({}).empty());
        QCOMPARE(absolute_path("fox.png"), std::filesystem::current_path() / "fox.png");
    }
};

QTEST_GUILESS_MAIN(PlatformTest)
#include "platform_test.moc"
