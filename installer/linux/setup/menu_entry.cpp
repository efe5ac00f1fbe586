#include "installer/linux/setup/menu_entry.h"

#include "backends/platform/variables.h"
#include "installer/linux/setup/files.h"

namespace tintype::setup {
namespace {

constexpr const char* entry_name = "applications/tintype.desktop";
constexpr const char* icon_name = "icons/hicolor/scalable/apps/tintype.svg";
constexpr const char* command_name = ".local/bin/tintype";

std::filesystem::path shared_data(const std::filesystem::path& home) {
    const std::filesystem::path given = variables::get("XDG_DATA_HOME");
    return given.is_absolute() ? given : home / ".local/share";
}

/// The Desktop Entry Specification escapes twice: once as an argument, and that as a string.
std::string exec_line(const std::filesystem::path& program) {
    std::string line = "Exec=\"";
    for (const char letter : program.string()) {
        if (letter == '\\')
            line += R"(\\\)";
        else if (letter == '"' || letter == '`' || letter == '$')
            line += R"(\\)";
        else if (letter == '%')
            line += '%';
        line += letter;
    }
    return line + '"';
}

} // namespace

void add_to_desktop(const Installation& installation, const std::filesystem::path& home) {
    const std::filesystem::path own = installation.folder() / "share";
    constexpr std::string_view plain = "Exec=tintype";
    std::string entry = read_text(own / entry_name);
    entry.replace(entry.find(plain), plain.size(), exec_line(installation.program()));
    write_text(shared_data(home) / icon_name, read_text(own / icon_name));
    write_text(shared_data(home) / entry_name, entry);

    std::error_code taken;
    std::filesystem::create_directories((home / command_name).parent_path(), taken);
    std::filesystem::create_symlink(installation.program(), home / command_name, taken);
}

void remove_from_desktop(const Installation& installation, const std::filesystem::path& home) {
    if (read_text(shared_data(home) / entry_name).find(exec_line(installation.program())) != std::string::npos) {
        std::filesystem::remove(shared_data(home) / entry_name);
        std::filesystem::remove(shared_data(home) / icon_name);
    }
    if (std::error_code no_link; std::filesystem::read_symlink(home / command_name, no_link) == installation.program())
        std::filesystem::remove(home / command_name);
}

} // namespace tintype::setup
