#include "backends/platform/terminal.h"

#include <iostream>

#include <poll.h>
#include <termios.h>
#include <unistd.h>

namespace tintype::terminal {

bool is_behind(std::FILE* stream) {
    return ::isatty(fileno(stream)) != 0;
}

void write(std::FILE* stream, std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

std::optional<std::string> typed_line() {
    if (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 0) <= 0)
        return std::nullopt;
    std::string line;
    std::getline(std::cin, line);
    return line;
}

std::string secret_line() {
    termios usual{};
    const bool typed = ::tcgetattr(STDIN_FILENO, &usual) == 0;
    termios silent = usual;
    silent.c_lflag &= ~tcflag_t{ECHO};
    if (typed)
        ::tcsetattr(STDIN_FILENO, TCSANOW, &silent);
    std::string line;
    std::getline(std::cin, line);
    if (typed)
        ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    return line;
}

void leave() {}

} // namespace tintype::terminal
