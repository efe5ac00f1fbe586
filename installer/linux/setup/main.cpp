// The program at the front of the Linux package. Under the name "uninstall", and with no payload, it is that too.

#include "backends/platform/error.h"
#include "backends/platform/variables.h"
#include "installer/linux/setup/files.h"
#include "installer/linux/setup/menu_entry.h"

#include <cstdio>
#include <cstring>

#include <unistd.h>

namespace tintype::setup {
namespace {

constexpr const char* usage = R"(Installs Tintype into ~/.local/opt/tintype, for this user.

  (nothing)     install or upgrade, and open the window
  --install     only install or upgrade
  --uninstall   remove Tintype; pictures, models and settings are kept
  ARGUMENTS     install or upgrade, and run: tintype ARGUMENTS
)";

void run(std::string_view first, char** argv) {
    const std::filesystem::path home = variables::get("HOME");
    if (!home.is_absolute())
        throw failure("The variable HOME names no folder.", "Set it to your home folder.");
    const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
    const Installation installation(home / ".local/opt/tintype");
    if (first == "--uninstall" || self.filename() == "uninstall") {
        installation.remove();
        remove_from_desktop(installation, home);
        std::puts("Tintype is removed. Your pictures, models and settings are kept.");
        return;
    }

    if (const Payload payload(self); !installation.holds(payload))
        installation.replace_with(payload);
    add_to_desktop(installation, home);
    std::string program = installation.program();
    if (first == "--install") {
        std::printf("Tintype is installed, and in the menu. Its program is %s\n", program.c_str());
        return;
    }
    argv[0] = program.data();
    ::execv(argv[0], argv);
    throw failure(program + " could not be started: " + std::strerror(errno) + '.',
                  "If programs may not run from your home folder, install the .deb.");
}

/// After a double click nobody sees standard error, but every desktop can show a text file.
int report(const Error& error, bool clicked) {
    const std::string text = std::string(error.what()) + '\n' + error.fix() + '\n';
    std::fprintf(stderr, "tintype: %s", text.c_str());
    if (const std::filesystem::path folder = variables::get("XDG_RUNTIME_DIR"); clicked && !folder.empty()) {
        const std::filesystem::path note = folder / "Tintype's installer.txt";
        write_text(note, text);
        if (::fork() == 0)
            ::_exit(::execlp("xdg-open", "xdg-open", note.c_str(), nullptr));
    }
    return EXIT_FAILURE;
}

} // namespace
} // namespace tintype::setup

int main(int argc, char** argv) try {
    using namespace tintype;
    const std::string_view first = argc > 1 ? argv[1] : "";
    const bool clicked = argc == 1 && ::isatty(STDERR_FILENO) == 0;
    try {
        if (first == "--help" || first == "-h")
            std::fputs(setup::usage, stdout);
        else
            setup::run(first, argv);
        return EXIT_SUCCESS;
    } catch (const Error& error) {
        return setup::report(error, clicked);
    } catch (const std::filesystem::filesystem_error& error) {
        return setup::report(failure(error.path1().string() + ": " + error.code().message() + '.',
                                     "Check that the folder is yours, and that its disk has 500 MB free."),
                             clicked);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "tintype: %s\n", error.what());
    return EXIT_FAILURE;
}
