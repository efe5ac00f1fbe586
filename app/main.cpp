#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/desktop/night_watch.h"
#include "app/desktop/single_window.h"
#include "app/session.h"
#include "app/support/text.h"
#include "backends/platform/install.h"
#include "backends/platform/process.h"
#include "backends/platform/system.h"
#include "backends/platform/terminal.h"
#include "ui/main_window.h"

#include <QApplication>
#include <QFileInfo>
#include <QFontDatabase>

#include <cstdio>
#include <cstdlib>

namespace tintype {
namespace {

/// Qt aborts when it finds no display, after warnings that blame the installation.
void explain_missing_display(QtMsgType type, const QMessageLogContext&, const QString& text) {
    if (qEnvironmentVariableIsSet("QT_DEBUG_PLUGINS"))
        cli::say(text.toStdString());
    if (type == QtFatalMsg)
        std::_Exit(cli::report(failure("The window cannot open, because no display could be reached.",
                                       "Start Tintype from a desktop (QT_DEBUG_PLUGINS=1 shows what was tried), or "
                                       "draw without a window: tintype generate \"a fox\"")));
}

/// The Linux packages bring one, for systems that have none.
void ensure_a_font() {
    if (const QString font = path_to_qt(install::assets() / "DejaVuSans.ttf"); QFileInfo::exists(font))
        QFontDatabase::addApplicationFont(font);
}

int run_window(const cli::Arguments& arguments, char** argv) {
    if (arguments.file && !QFileInfo::exists(to_qt(*arguments.file)))
        throw bad_input(in_quotes(*arguments.file) + " is neither a command nor a file.",
                        "`tintype --help` lists the commands.");
    int argc = 1;
    const QtMessageHandler usual_handler = qInstallMessageHandler(explain_missing_display);
    const QApplication application(argc, argv);
    qInstallMessageHandler(usual_handler);
    ensure_a_font();
    QApplication::setApplicationDisplayName("Tintype");
    QApplication::setDesktopFileName("tintype");

    const std::filesystem::path file = path_from_utf8(arguments.file.value_or(""));
    SingleWindow single(folders::data());
    if (!single.claim(file)) {
        cli::say("Tintype is open already, and its window was brought forward.");
        return 0;
    }

    Session session;
    Desktop desktop;
    const NightWatch watch(session.queue, session.preferences, desktop);
    MainWindow window(session);
    const auto open = [&window](const std::filesystem::path& path) {
        if (!path.empty())
            window.open(path);
    };
    QObject::connect(&single, &SingleWindow::launched, &window, [&](const std::filesystem::path& path) {
        window.setWindowState(window.windowState() & ~Qt::WindowMinimized);
        window.raise();
        window.activateWindow();
        open(path);
    });
    window.show();
    terminal::leave();
    open(file);
    const int exit_code = QApplication::exec();
    single.stopAnswering();
    session.queue.suspend();
    return exit_code;
}

int run_command(int (*command)(const cli::Arguments&), const cli::Arguments& arguments, char** argv) {
    int argc = 1;
    // Qt reads UTF-8 under any locale, and would say so at length under LC_ALL=C, which scripts often set.
    const QtMessageHandler usual_handler = qInstallMessageHandler([](auto, const auto&, const auto&) {});
    // A grid's contact sheet needs fonts, and still no display. On Windows only the usual platform has fonts.
    const bool draws_text = (arguments.across || arguments.down) && !arguments.dry_run;
    if (draws_text && this_system != System::windows)
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const std::unique_ptr<QCoreApplication> application =
        draws_text ? std::make_unique<QGuiApplication>(argc, argv) : std::make_unique<QCoreApplication>(argc, argv);
    qInstallMessageHandler(usual_handler);
    if (draws_text)
        ensure_a_font();
    return command(arguments);
}

int run(int argc, char** argv) {
    const cli::Arguments arguments = cli::parse_arguments(argc, argv);
    switch (arguments.command) {
    case cli::Command::window:
        return run_window(arguments, argv);
    case cli::Command::generate:
        return run_command(cli::generate, arguments, argv);
    case cli::Command::upscale:
        return run_command(cli::upscale, arguments, argv);
    case cli::Command::inspect:
        return run_command(cli::inspect, arguments, argv);
    case cli::Command::models:
        return run_command(cli::models, arguments, argv);
    case cli::Command::devices:
        return run_command(cli::devices, arguments, argv);
    case cli::Command::doctor:
        return run_command(cli::doctor, arguments, argv);
    case cli::Command::check:
        return run_command(cli::check, arguments, argv);
    case cli::Command::bench:
        return run_command(cli::bench, arguments, argv);
    case cli::Command::answered:
        break;
    }
    return 0;
}

} // namespace
} // namespace tintype

int main(int argc, char** argv) {
    tintype::process::begin_app();
    try {
        const int exit_code = tintype::run(argc, argv);
        if (std::ferror(stdout) != 0)
            throw tintype::failure("The results could not be written to standard output.",
                                   "Check the disk or the program that they are sent to.");
        return exit_code;
    } catch (const tintype::Error& error) {
        return tintype::cli::report(error);
    } catch (const std::exception& error) {
        return tintype::cli::report(tintype::failure(error.what()));
    }
}
