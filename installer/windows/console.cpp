// tintype.com, which shells prefer to tintype.exe. It runs that in its console, waits, and returns its exit code.

#include "backends/platform/windows/console.h"

#include "backends/platform/windows/win32.h"

#include <array>
#include <cstdio>

namespace {

using namespace tintype;

/// A script that kills this program means the other. What that one starts, such as a browser, is left alone.
void tie_to(HANDLE job, bool tied) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK | (tied ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
    ::SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

HANDLE passed_on(DWORD stream) {
    const HANDLE handle = ::GetStdHandle(stream);
    ::SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
}

} // namespace

int main() {
    std::wstring program = win32::module_file(nullptr);
    program.replace(program.rfind(L'\\') + 1, program.npos, L"tintype.exe");
    std::wstring command = ::GetCommandLineW(); // Untouched, so no quoting can go wrong.
    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = passed_on(STD_INPUT_HANDLE),
                       .hStdOutput = passed_on(STD_OUTPUT_HANDLE),
                       .hStdError = passed_on(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child{};
    if (!::CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr, nullptr,
                          &start, &child)) {
        std::fprintf(stderr, "tintype: tintype.exe could not be started: %s.\nInstall Tintype again.\n",
                     win32::error_text().c_str());
        return EXIT_FAILURE;
    }
    const HANDLE job = ::CreateJobObjectW(nullptr, nullptr);
    tie_to(job, true);
    ::AssignProcessToJobObject(job, child.hProcess);
    const std::array ends{child.hProcess,
                          ::CreateEventW(nullptr, TRUE, FALSE, win32::leaving_event(child.dwProcessId).c_str())};
    // Ctrl+C reaches the child too, which then finishes in its own time.
    ::SetConsoleCtrlHandler([](DWORD event) -> BOOL { return event == CTRL_C_EVENT; }, TRUE);
    ::AllowSetForegroundWindow(child.dwProcessId);
    ::ResumeThread(child.hThread);

    DWORD exit_code = EXIT_SUCCESS;
    if (::WaitForMultipleObjects(ends.size(), ends.data(), FALSE, INFINITE) == WAIT_OBJECT_0)
        ::GetExitCodeProcess(child.hProcess, &exit_code);
    tie_to(job, false);
    return static_cast<int>(exit_code);
}
