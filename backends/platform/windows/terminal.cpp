#include "backends/platform/terminal.h"

#include "backends/platform/windows/console.h"
#include "backends/platform/windows/win32.h"

#include <array>
#include <iostream>

#include <conio.h>
#include <io.h>

namespace tintype {
namespace {

HANDLE handle_behind(std::FILE* stream) {
    const int descriptor = ::_fileno(stream);
    return descriptor < 0 ? INVALID_HANDLE_VALUE : reinterpret_cast<HANDLE>(::_get_osfhandle(descriptor));
}

bool is_connected(std::FILE* stream) {
    // The runtime gives -2 for a stream without a handle, and Windows would take that for the current thread.
    const HANDLE handle = handle_behind(stream);
    return reinterpret_cast<std::intptr_t>(handle) > 0 && ::GetFileType(handle) != FILE_TYPE_UNKNOWN;
}

} // namespace

void win32::join_console() {
    const bool joined = ::AttachConsole(ATTACH_PARENT_PROCESS);
    for (std::FILE* stream : {stdin, stdout, stderr}) {
        if (!is_connected(stream))
            ::_wfreopen(!joined ? L"NUL" : stream == stdin ? L"CONIN$" : L"CONOUT$", L"r+", stream);
        // A worker that inherited a script's pipe would keep that script waiting.
        ::SetHandleInformation(handle_behind(stream), HANDLE_FLAG_INHERIT, 0);
    }
    if (DWORD mode = 0; ::GetConsoleMode(handle_behind(stderr), &mode))
        ::SetConsoleMode(handle_behind(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

// _isatty would also say so of NUL.
bool terminal::is_behind(std::FILE* stream) {
    DWORD mode = 0;
    return ::GetConsoleMode(handle_behind(stream), &mode);
}

// A console reads bytes in its own code page, which is not ours to change.
void terminal::write(std::FILE* stream, std::string_view text) {
    if (is_behind(stream)) {
        const std::wstring wide = win32::to_wide(text);
        DWORD count = 0;
        ::WriteConsoleW(handle_behind(stream), wide.data(), wide.size(), &count, nullptr);
    } else {
        std::fwrite(text.data(), 1, text.size(), stream);
        std::fflush(stream);
    }
}

// A console shows what is typed only while it is read, so from the first key on this waits for the line.
std::optional<std::string> terminal::typed_line() {
    if (!::_kbhit())
        return std::nullopt;
    std::array<wchar_t, 256> line{};
    DWORD count = 0;
    ::ReadConsoleW(handle_behind(stdin), line.data(), line.size(), &count, nullptr);
    return win32::from_wide({line.data(), count});
}

// On a pipe or a file, the calls for a console fail and do nothing.
std::string terminal::secret_line() {
    DWORD usual = 0;
    ::GetConsoleMode(handle_behind(stdin), &usual);
    ::SetConsoleMode(handle_behind(stdin), usual & ~ENABLE_ECHO_INPUT);
    std::string line;
    std::getline(std::cin, line);
    ::SetConsoleMode(handle_behind(stdin), usual);
    return line;
}

void terminal::leave() {
    for (std::FILE* stream : {stdin, stdout, stderr})
        if (is_behind(stream))
            ::_wfreopen(L"NUL", L"r+", stream);
    ::FreeConsole();
    const std::wstring name = win32::leaving_event(::GetCurrentProcessId());
    if (const win32::Handle event{::OpenEventW(EVENT_MODIFY_STATE, FALSE, name.c_str())})
        ::SetEvent(event.get());
}

} // namespace tintype
